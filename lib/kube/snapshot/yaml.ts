import { z } from "zod";
import { text as readText } from "node:stream/consumers";
import { InvalidYaml, parseYaml } from "@/lib/api/yaml";
import { Flaw, LOGS_START, logsEnd } from "./format";
import type { Lists } from "./lists";

/** kubectl writes a List's kind after its items, so a List that lacks it has lost its end. */
const unfinishedList = z.object({ items: z.unknown().nonoptional(), kind: z.enum(["L", "Li", "Lis"]).nullish() });

/** The logs' line breaks stay, for the line numbers in errors. */
function withoutLogs(text: string): string {
  const kept: string[] = [];
  for (let start = LOGS_START.exec(text); start; start = LOGS_START.exec(text)) {
    const ending = logsEnd(start[1] ?? "");
    const end = text.indexOf(ending, start.index);
    if (end < 0) throw new Flaw(`is cut short in the log of ${start[1]}: write it again`);
    kept.push(text.slice(0, start.index), text.slice(start.index, end).replace(/[^\n]+/g, ""));
    text = text.slice(end + ending.length);
  }
  return kept.join("") + text;
}

const JOINED = "if files were joined with >>, put a line of --- between them, or give each by itself";

function parse(text: string, dialect: "objects" | "redacted" = "objects"): unknown[] {
  try {
    return parseYaml(text, dialect);
  } catch (error) {
    if (!(error instanceof InvalidYaml)) throw error;
    const isDuplicate = error.reason === "duplicated mapping key";
    // Redaction makes keys equal. A second kind in one document is a second object, which would be lost.
    if (
      isDuplicate &&
      dialect === "objects" &&
      !text.split(/^---/m).some((document) => /^kind:[^]*^kind:/m.test(document))
    )
      return parse(text, "redacted");
    const wayOut = isDuplicate ? JOINED : "correct it, or write it again";
    throw new Flaw(`${error.message} (${error.reason}): ${wayOut}`);
  }
}

export async function readYaml(chunks: AsyncIterable<string>, lists: Lists): Promise<void> {
  const text = withoutLogs(await readText(chunks));
  const documents = parse(text);
  if (unfinishedList.safeParse(documents.at(-1)).success) {
    throw new Flaw(`is cut short at line ${text.trimEnd().split("\n").length}, before "kind: List": write it again`);
  }
  for (const [index, document] of documents.entries()) {
    // The parser's strings are views of the whole text, which a copy lets go.
    if (document !== null) lists.add(structuredClone(document), () => `in document ${index + 1}`);
  }
}
