import { InvalidArgumentError, Option } from "commander";
import parseDuration from "parse-duration";

const TRUE = ["true", "True", "TRUE", "t", "T", "1"];
const FALSE = ["false", "False", "FALSE", "f", "F", "0"];
const GO_DURATION = /^(0|((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+)$/;

function boolean(text: string): boolean {
  if (![...TRUE, ...FALSE].includes(text)) throw new InvalidArgumentError("Give true or false.");
  return TRUE.includes(text);
}

/** As kubectl's: `--flag`, `--flag=true` or `--flag=false`. */
export const toggle = (flags: string, description: string): Option =>
  new Option(`${flags} [boolean]`, description).preset("true").argParser(boolean);

export const valued = <Value>(
  flags: string,
  description: string,
  parse: (text: string, previous: Value) => Value,
): Option => new Option(flags, description).argParser(parse);

export const integer =
  (least = -Infinity, most = Infinity) =>
  (text: string): number => {
    const value = Number(text);
    if (/^[-+]?\d{1,15}$/.test(text) && value >= least && value <= most) return value;
    const range = most < Infinity ? ` from ${least} to ${most}` : least > -Infinity ? ` of at least ${least}` : "";
    throw new InvalidArgumentError(`Give a whole number${range}.`);
  };

export function seconds(text: string): number {
  if (!GO_DURATION.test(text)) throw new InvalidArgumentError("Give a duration with its unit, such as 90s or 1h30m.");
  return parseDuration(text, "s") ?? 0;
}

/** Go's durations have no days. Nothing is not a length, since it could be meant as "for ever". */
export function longSeconds(text: string): number {
  const [, days = "0", rest] = /^(?:(\d{1,6})d)?(.*)$/.exec(text) ?? [];
  const total = !rest || GO_DURATION.test(rest) ? Number(days) * 24 * 3600 + seconds(rest || "0") : 0;
  if (total > 0) return total;
  throw new InvalidArgumentError("Give a duration above zero with its unit, such as 400d or 12h.");
}

/** For a flag that may be repeated or hold commas, as its environment variable must. */
export const list = (text: string, previous: string[] = []): string[] => [
  ...previous,
  ...text.split(/[,\s]+/).filter(Boolean),
];

/** An empty value, as from a shell variable that is not set, must not quietly mean "any" or "the default". */
export function filled(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError("Give a value, or leave the option out.");
  return text;
}

export const outputOption = (...formats: string[]): Option =>
  new Option("-o, --output <format>", "print for a program or a ticket").choices(formats);

export const inGroup = (heading: string, options: Option[]): Option[] =>
  options.map((option) => option.helpGroup(heading));

export interface OutputFlags {
  output?: "json" | "markdown";
}
