import { styleText } from "node:util";
import { inert } from "@/lib/api/inert";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Style is kept apart from text until it is printed, so that no text can bring its own. */
export type Span = string | { style: Style; text: string };
export type Line = Span | Span[];

export const styled = (style: Style, text: string): Span => ({ style, text });
export const bold = (text: string): Span => styled("bold", text);
export const dim = (text: string): Span => styled("dim", text);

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
