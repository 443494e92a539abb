import { styleText } from "node:util";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Style is kept apart from text until it is printed, so that no text can bring its own. */
export type Span = string | { style: Style; text: string };
export type Line = Span | Span[];

export const styled = (style: Style, text: string): Span => ({ style, text });
export const bold = (text: string): Span => styled("bold", text);
export const dim = (text: string): Span => styled("dim", text);

/** What a terminal would obey rather than show: control characters, and those that reorder or break a line. */
const COMMANDS = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Spells such characters out as JSON would, so JSON stays valid and keeps its meaning. Line breaks stay. */
export const inert = (text: string): string =>
  text.replace(COMMANDS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** One line, whatever the text holds: a message from the cluster cannot pose as a line of Sluice's own. */
export function render(line: Line, colour = false): string {
  return [line]
    .flat()
    .map((span) => {
      const text = inert((typeof span === "string" ? span : span.text).replace(/\r?\n|\t/g, " "));
      return colour && typeof span !== "string" ? styleText(span.style, text, { validateStream: false }) : text;
    })
    .join("");
}
