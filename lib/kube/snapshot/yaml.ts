import { text as readText } from "node:stream/consumers";
import { CORE_SCHEMA, loadAll, Type, YAMLException } from "js-yaml";
import { z } from "zod";
import type { Collector } from "./collector";
import { Flaw } from "./format";

const mergeKey = new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" });
/** Without dates, which Kubernetes reads as text. */
const schema = CORE_SCHEMA.extend({ implicit: [mergeKey] });

/** kubectl writes a List's kind after its items, so a List that lacks it has lost its end. */
const unfinishedList = z.object({ items: z.unknown().nonoptional(), kind: z.enum(["L", "Li", "Lis"]).nullish() });

function parse(text: string): unknown[] {
  try {
    return loadAll(text, null, { schema });
  } catch (error) {
    const place =
      error instanceof YAMLException && error.mark ? ` at line ${error.mark.line + 1} (${error.reason})` : "";
    throw new Flaw(`is not valid YAML${place}: correct it, or write it again`);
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
