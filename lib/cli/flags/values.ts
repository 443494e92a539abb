import { InvalidArgumentError, Option } from "commander";
import { secondsIn } from "@/lib/api/duration";
import { booleanIn } from "@/lib/api/option-kinds";

export function refuse(why: string): never {
  throw new InvalidArgumentError(why);
}

/** As kubectl's: `--flag`, `--flag=true` or `--flag=false`. */
export const toggle = (flags: string, description: string): Option =>
  new Option(`${flags} [boolean]`, description)
    .preset("true")
    .argParser((text) => booleanIn(text) ?? refuse("It must be true or false."));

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
    return refuse(`Give a whole number${range}.`);
  };

export const seconds = (text: string): number =>
  secondsIn(text) >= 0 ? secondsIn(text) : refuse("Give a duration with its unit, such as 90s or 1h30m.");

/** Go's durations have no days. Nothing is not a length, since it could be meant as "for ever". */
export function longSeconds(text: string): number {
  const [, days = "0", rest] = /^(?:(\d{1,6})d)?(.*)$/.exec(text) ?? [];
  const total = Number(days) * 24 * 3600 + secondsIn(rest || "0");
  return total > 0 ? total : refuse("Give a duration above zero with its unit, such as 400d or 12h.");
}

/** For a flag that may be repeated or hold commas, as its environment variable must. */
export const list = (text: string, previous: string[] = []): string[] => [
  ...previous,
  ...text.split(/[,\s]+/).filter(Boolean),
];

/** An empty value, as from a shell variable that is not set, must not quietly mean "any" or "the default". */
export const filled = (text: string): string => (text.trim() ? text : refuse("Give a value, or leave the option out."));

/** For a flag that may be repeated, and whose values may hold commas. */
export const each = (text: string, previous: string[] = []): string[] => [...previous, filled(text)];

export const outputOption = (...formats: string[]): Option =>
  new Option("-o, --output <format>", "the form of the result").choices(formats);

export const inGroup = (heading: string, options: Option[]): Option[] =>
  options.map((option) => option.helpGroup(heading));

export interface OutputFlags {
  output?: "json" | "markdown";
}
