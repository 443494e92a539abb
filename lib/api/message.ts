import prettyMs from "pretty-ms";
import { z } from "zod";
import { FLAGS } from "./command";
import { optionsSchema } from "./options";

const optionPartSchema = z.object({
  option: optionsSchema.keyof().exclude(["roll"]),
  value: z.string().optional(),
  change: z.enum(["add", "drop"]).optional().describe("It is advice, to give the option or to leave it out."),
});
export type OptionPart = z.infer<typeof optionPartSchema>;

const partSchema = z.union([
  z.string().describe("Sluice's own words."),
  z.object({ value: z.string().describe("A name, a number or someone else's words.") }),
  z.object({ pod: z.string().describe("As namespace/name.") }),
  z.object({ node: z.string() }),
  z.object({ seconds: z.number() }),
  optionPartSchema,
]);
export type Part = z.infer<typeof partSchema>;

/** Words whose subjects stay data, so that each screen can show them its own way. */
export const messageSchema = z.array(partSchema);
export type Message = z.infer<typeof messageSchema>;

type Inserted = string | number | false | undefined | Exclude<Part, string> | Message;

function partsOf(inserted: Inserted): Message {
  if (inserted === false || inserted === undefined) return [];
  if (Array.isArray(inserted)) return inserted;
  return [typeof inserted === "object" ? inserted : { value: `${inserted}` }];
}

/** A template tag. What is false or undefined is left out. */
export const say = (words: TemplateStringsArray, ...inserted: Inserted[]): Message =>
  words.flatMap((text, index) => [...(text ? [text] : []), ...partsOf(inserted[index])]);

export const roughly = (seconds: number): string =>
  prettyMs(Math.ceil(seconds) * 1000, { unitCount: 2 }).replace("0ms", "0s");

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

function asFlag({ option, value, change }: OptionPart): string {
  const flag = value === undefined ? FLAGS[option] : `${FLAGS[option]} ${value}`;
  if (change === "drop") return `leave ${flag} out`;
  return change ? `${value === undefined ? "add" : "use"} ${flag}` : flag;
}

function textOfPart(part: Part, nameOption: (part: OptionPart) => string): string {
  if (typeof part === "string") return part;
  if ("option" in part) return nameOption(part);
  if ("seconds" in part) return roughly(part.seconds);
  return "pod" in part ? part.pod : "node" in part ? part.node : part.value;
}

/** The text of each part. Options are named as the command line has them, unless `nameOption` knows better. */
function textsOf(message: Message, nameOption = asFlag): string[] {
  let beginsSentence = true;
  return message.map((part) => {
    const text = textOfPart(part, nameOption);
    const written = beginsSentence && typeof part === "object" && "option" in part ? capitalised(text) : text;
    beginsSentence = text.endsWith(". ");
    return written;
  });
}

export const textOf = (message: Message, nameOption = asFlag): string => textsOf(message, nameOption).join("");
