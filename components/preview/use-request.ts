import {
  parseAsArrayOf,
  parseAsBoolean,
  parseAsFloat,
  parseAsString,
  parseAsStringLiteral,
  useQueryStates,
} from "nuqs";
import { type Options, type OptionsInput, optionsSchema } from "@/lib/api/options";

const DEFAULTS = optionsSchema.parse({});

/** The URL names each option as the API does, and leaves the defaults out. */
const PARAMETERS = {
  nodes: parseAsArrayOf(parseAsString).withDefault([]),
  force: parseAsBoolean.withDefault(DEFAULTS.force),
  deleteEmptyDirData: parseAsBoolean.withDefault(DEFAULTS.deleteEmptyDirData),
  disableEviction: parseAsBoolean.withDefault(DEFAULTS.disableEviction),
  surge: parseAsBoolean.withDefault(DEFAULTS.surge),
  roll: parseAsBoolean.withDefault(DEFAULTS.roll),
  pace: parseAsStringLiteral(["careful", "fast"]).withDefault(DEFAULTS.pace),
  order: parseAsStringLiteral(["planned", "given"]).withDefault(DEFAULTS.order),
  maintenanceEnds: parseAsStringLiteral(["manual", "reboot"]).withDefault(DEFAULTS.maintenanceEnds),
  parallel: parseAsFloat.withDefault(DEFAULTS.parallel),
  recoveryTimeoutSeconds: parseAsFloat.withDefault(DEFAULTS.recoveryTimeoutSeconds),
  gracePeriodSeconds: parseAsFloat,
  timeoutSeconds: parseAsFloat,
  skipWaitForDeleteTimeoutSeconds: parseAsFloat,
  podSelector: parseAsString,
} satisfies Record<keyof Options | "nodes", unknown>;

export interface Request {
  nodes: string[];
  options: OptionsInput;
}

/** Null puts an option back to its default. */
export type Change = { nodes?: string[] } & { [Name in keyof Options]?: Options[Name] | null };

export function useRequest(): [Request, (change: Change) => void] {
  const [{ nodes, ...values }, setValues] = useQueryStates(PARAMETERS);
  const options = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));
  return [{ nodes, options }, (change) => void setValues(change)];
}
