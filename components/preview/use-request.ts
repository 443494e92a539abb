import { parseAsArrayOf, parseAsString, useQueryStates } from "nuqs";
import { withParams } from "@/components/api/http";
import { previewPath } from "@/components/api/paths";
import type { OptionValue } from "@/lib/api/option-kinds";
import {
  bearsOn,
  DEFAULT_OPTIONS,
  OPTION_NAMES,
  OPTIONS,
  readParameter,
  type OptionName,
  type OptionsInput,
} from "@/lib/api/options";
import type { Consent } from "@/lib/api/preview";
import { amended, type Amendment, type Assume } from "@/lib/api/what-if";
import { assumeParams, fragmentOf, useAssume } from "./use-assume";

/** The URL names each option as the API does. It holds what was typed, so a field and a link are judged alike. */
const PARAMETERS = {
  nodes: parseAsArrayOf(parseAsString).withDefault([]),
  ...(Object.fromEntries(OPTION_NAMES.map((name) => [name, parseAsString])) as Record<
    OptionName,
    typeof parseAsString
  >),
};

/** As in the nodes' table, so that both show the harm itself. The start dialog asks for them, and no link gives them. */
export const CONSENTING = { force: true, deleteEmptyDirData: true } satisfies Record<Consent["option"], true>;

export interface Request {
  nodes: string[];
  options: OptionsInput;
  assume?: Assume;
}

/** Null puts an option back to its default. */
export type Change = { nodes?: string[] } & Partial<Record<OptionName, OptionValue | null>>;

export interface Refused {
  name: OptionName;
  text: string;
  problem: string;
}

/** A roll's own options stay in the address of a drain, for a switch back, but are not part of its request. */
function optionsIn(texts: Record<OptionName, string | null>): { options: OptionsInput; refused: Refused[] } {
  const roll = readParameter("roll", texts.roll ?? "").value === true;
  const given = OPTION_NAMES.flatMap((name) => {
    const text = name in CONSENTING ? null : texts[name];
    return text && (name === "roll" || bearsOn(name, { roll })) ? [{ name, text, ...readParameter(name, text) }] : [];
  });
  const values = given.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value] as const]));
  return {
    options: { ...DEFAULT_OPTIONS, ...CONSENTING, ...Object.fromEntries(values) },
    refused: given.flatMap(({ name, text, problem }) => (problem ? [{ name, text, problem }] : [])),
  };
}

const textOf = (name: OptionName, value: OptionValue | null | undefined): string | null =>
  value === null || value === undefined || value === DEFAULT_OPTIONS[name] || name in CONSENTING ? null : `${value}`;

export function useRequest(): [Request, (change: Change) => void] {
  const [values, setValues] = useQueryStates(PARAMETERS);
  const [assume] = useAssume();
  function change({ nodes, ...options }: Change): void {
    const texts = OPTION_NAMES.filter((name) => name in options).map(
      (name) => [name, textOf(name, options[name])] as const,
    );
    void setValues({ ...Object.fromEntries(texts), ...(nodes && { nodes }) });
  }
  return [{ nodes: values.nodes, options: optionsIn(values).options, assume }, change];
}

/** The values that the request leaves out, because they are not valid. */
export const useRefused = (): Refused[] => optionsIn(useQueryStates(PARAMETERS)[0]).refused;

/** Why nothing may be started or copied from this request. */
export function useRefusal(): string | undefined {
  const [first] = useRefused();
  return first && `Correct “${OPTIONS[first.name].label}” first: it ${first.problem}.`;
}

/** Merges a fix into the page's request. The browser's Back button takes it out again. */
export function useAmend(): (amendment: Amendment) => void {
  const [, change] = useRequest();
  const [assume, suppose] = useAssume();
  return (amendment) => {
    history.pushState(null, "", location.href);
    // After a push, nuqs drops the changes that are queued in the same task.
    queueMicrotask(() => {
      if (amendment.assume) suppose(amended({ assume }, amendment).assume);
      change({ ...amendment.options });
    });
  };
}

/** The address of a request's preview. Equal requests have equal ones. */
export function requestPath({ nodes, options, assume }: Request, context: string | null): string {
  const texts = Object.fromEntries(OPTION_NAMES.map((name) => [name, textOf(name, options[name])]));
  // Read back, so that two ways to say "none" are one.
  const read = optionsIn(texts as Record<OptionName, string | null>).options;
  const given = OPTION_NAMES.map((name) => [name, textOf(name, read[name])] as const);
  const params = { ...Object.fromEntries(given), ...assumeParams(assume), context };
  return withParams(previewPath(nodes), params) + fragmentOf(assume?.apply);
}
