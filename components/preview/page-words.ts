import { type Message, type OptionPart, textOf } from "@/lib/api/message";
import { OPTIONS } from "@/lib/api/options";

/** An option by the name of its control. */
function asControl({ option, value, change }: OptionPart): string {
  const { label, argument, choices } = OPTIONS[option];
  if (choices && value)
    return `${change ? (change === "add" ? "use " : "avoid ") : ""}the ${value} ${label.toLowerCase()}`;
  const name = label.includes(" ") ? `“${label}”` : label;
  if (change === "drop") return `${argument ? "clear" : "turn off"} ${name}`;
  if (!change) return value ? `${name} at ${value}` : name;
  return argument ? `set ${name}${value ? ` to ${value}` : ""}` : `turn on ${name}`;
}

export const pageText = (message: Message): string => textOf(message, asControl);
