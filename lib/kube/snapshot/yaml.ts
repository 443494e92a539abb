import { text as readText } from "node:stream/consumers";
import { z } from "zod";
import { InvalidYaml, parseYaml } from "../yaml";
import type { Collector } from "./collector";
import { Flaw } from "./format";

/** kubectl writes a List's kind after its items, so a List that lacks it has lost its end. */
const unfinishedList = z.object({ items: z.unknown().nonoptional(), kind: z.enum(["L", "Li", "Lis"]).nullish() });

function parse(text: string): unknown[] {
  try {
    return parseYaml(text, "objects");
  } catch (error) {
    if (!(error instanceof InvalidYaml)) throw error;
    throw new Flaw(`${error.message} (${error.reason}): correct it, or write it again`);
  }
}

export async function readYaml(chunks: AsyncIterable<string>, collector: Collector): Promise<void> {
  const text = await readText(chunks);
  const documents = parse(text);
  if (unfinishedList.safeParse(documents.at(-1)).success) {
    throw new Flaw(`is cut short at line ${text.trimEnd().split("\n").length}, before "kind: List": write it again`);
  }
  for (const [index, document] of documents.entries()) {
    // The parser's strings are views of the whole text, which a copy lets go.
    if (document !== null) collector.add(structuredClone(document), () => `in document ${index + 1}`);
  }
}
