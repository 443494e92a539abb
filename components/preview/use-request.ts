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
import { type Options, type OptionsInput, optionsSchema } from "@/lib/api/options";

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
}

/** Null puts an option back to its default. */
export type Change = { nodes?: string[] } & { [Name in keyof Options]?: Options[Name] | null };

export function useRequest(): [Request, (change: Change) => void] {
  const [values, setValues] = useQueryStates(PARAMETERS);
  const { nodes, ...given } = values as Change;
  const options = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  return [{ nodes: nodes ?? [], options }, (change) => void setValues(change)];
}
