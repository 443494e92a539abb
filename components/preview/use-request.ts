import {
  parseAsArrayOf,
  parseAsBoolean,
  parseAsFloat,
  parseAsString,
  parseAsStringLiteral,
  type UseQueryStatesKeysMap,
  useQueryStates,
} from "nuqs";
import { z } from "zod";
import { withParams } from "@/components/api/http";
import { previewPath } from "@/components/api/paths";
import { type Options, type OptionsInput, optionsSchema } from "@/lib/api/options";
import { amended, type Amendment, type Assume } from "@/lib/api/what-if";
import { assumeParams, fragmentOf, useAssume } from "./use-assume";

function parserFor({
  type,
  enum: choices,
  default: unset,
}: z.core.JSONSchema.JSONSchema): UseQueryStatesKeysMap[string] {
  const parser = choices
    ? parseAsStringLiteral(choices.map(String))
    : type === "boolean"
      ? parseAsBoolean
      : type === "string"
        ? parseAsString
        : parseAsFloat;
  return unset === undefined ? parser : { ...parser, defaultValue: unset };
}

/** The URL names each option as the API does, and leaves the defaults out. */
const PARAMETERS: UseQueryStatesKeysMap = {
  nodes: parseAsArrayOf(parseAsString).withDefault([]),
  ...Object.fromEntries(
    Object.entries(optionsSchema.shape).map(([name, option]) => [name, parserFor(z.toJSONSchema(option))]),
  ),
};

export interface Request {
  nodes: string[];
  options: OptionsInput;
  assume?: Assume;
}

/** Null puts an option back to its default. */
export type Change = { nodes?: string[] } & { [Name in keyof Options]?: Options[Name] | null };

export function useRequest(): [Request, (change: Change) => void] {
  const [values, setValues] = useQueryStates(PARAMETERS);
  const [assume] = useAssume();
  const { nodes, ...given } = values as Change;
  const options = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  return [{ nodes: nodes ?? [], options, assume }, (change) => void setValues(change)];
}

/** Merges a fix into the page's request. */
export function useAmend(): (amendment: Amendment) => void {
  const [, change] = useRequest();
  const [assume, suppose] = useAssume();
  return (amendment) => {
    if (amendment.assume) suppose(amended({ assume }, amendment).assume);
    change({ ...amendment.options } as Change);
  };
}

const DEFAULTS = optionsSchema.parse({});

/** The address of a request's preview. Equal requests have equal ones. */
export function requestPath({ nodes, options, assume }: Request, context: string | null): string {
  const given = optionsSchema
    .keyof()
    .options.map((name) => [name, options[name] === DEFAULTS[name] ? undefined : options[name]] as const);
  const params = { ...Object.fromEntries(given), ...assumeParams(assume), context };
  return withParams(previewPath(nodes), params) + fragmentOf(assume?.apply);
}
