import type { OptionValue } from "./option-kinds";
import { bearsOn, DEFAULT_OPTIONS, OPTION_NAMES, OPTIONS, optionText, type OptionName } from "./options";
import type { Preview } from "./preview";
import type { Amendment } from "./what-if";

const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u;

const asBytes = (text: string): string =>
  Array.from(new TextEncoder().encode(text), (byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");

/** One argument of a POSIX shell, whatever it holds. Control characters are spelt out, since a terminal obeys them when pasted. */
export function shellWord(text: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text)) return text;
  if (UNPRINTABLE.test(text)) return `$'${text.replace(/[^\w ./-]+/g, asBytes)}'`;
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export const shellLine = (...words: readonly string[]): string => words.map(shellWord).join(" ");

export const FLAGS = Object.fromEntries(OPTION_NAMES.map((name) => [name, OPTIONS[name].flag])) as Record<
  OptionName,
  string
>;

function flagWords(name: OptionName, value: OptionValue | undefined): string[] {
  const { flag, argument, whenOn = true } = OPTIONS[name];
  if (value === undefined) return [];
  if (!argument) return [value === whenOn ? flag : `${flag}=false`];
  const text = optionText(name, value);
  return text.startsWith("-") ? [`${flag}=${text}`] : [flag, text];
}

/** The flags that give these options, and that suppose these nodes in a preview. */
export const amendmentFlags = ({ options = {}, assume }: Amendment): string =>
  shellLine(
    ...OPTION_NAMES.flatMap((name) => flagWords(name, options[name])),
    ...(assume?.addNodes ?? []).flatMap(({ like, count }) => ["--add-node", `${like}=${count}`]),
  );

/** The words after `sluice` that do what was previewed. */
export function commandWords({ nodes, options }: Pick<Preview, "nodes" | "options">, context?: string): string[] {
  const given = OPTION_NAMES.filter(
    (name) => bearsOn(name, options) && options[name] !== DEFAULT_OPTIONS[name] && options[name] !== "",
  );
  return [
    options.roll ? "roll" : "drain",
    ...nodes,
    ...(context ? ["--context", context] : []),
    ...given.flatMap((name) => flagWords(name, options[name])),
  ];
}

export const commandFor = (...parts: Parameters<typeof commandWords>): string =>
  shellLine("sluice", ...commandWords(...parts));
