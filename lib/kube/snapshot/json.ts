import { JSONParser, TokenizerError, TokenParserError } from "@streamparser/json";
import { messageOf } from "@/lib/api/errors";
import type { Collector } from "./collector";
import { Flaw } from "./format";

/** etcd stores no object over 1.5 MiB, so this leaves room for any indentation. */
const LARGEST_OBJECT_MIB = 32;

function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines += 1;
  return lines;
}

const hasKind = (value: unknown): value is { kind: unknown } => value instanceof Object && "kind" in value;

/** Reads one or more documents, holding one of a List's items at a time. */
export async function readJson(chunks: AsyncIterable<string>, collector: Collector): Promise<void> {
  const parser = new JSONParser({ paths: ["$", "$.items.*"], separator: "", stringBufferSize: 2 ** 16 });
  const chunk = { text: "", offset: 0, line: 1 };
  let offset = 0;
  let collectedAt = 0;

  function place(): string {
    const before = Buffer.from(chunk.text).subarray(0, Math.max(0, offset - chunk.offset));
    return `at line ${chunk.line + countLines(before.toString())} (byte ${offset + 1})`;
  }

  parser.onToken = (token) => (offset = token.offset);
  parser.onValue = ({ value, parent, stack }) => {
    collectedAt = offset;
    if (stack.length === 0) return collector.add(value, place);
    const list = stack[1]?.value;
    const listKind = hasKind(list) && String(list.kind);
    // An item without a kind stays in its list until that has named one.
    if (Array.isArray(parent) && (hasKind(value) || listKind)) {
      collector.add(parent.pop(), place, listKind ? (list as object) : undefined);
    }
  };

  try {
    for await (const text of chunks) {
      chunk.line += countLines(chunk.text);
      chunk.offset += Buffer.byteLength(chunk.text);
      chunk.text = text;
      if (chunk.offset - collectedAt > LARGEST_OBJECT_MIB * 2 ** 20) {
        throw new Flaw(`has a value over ${LARGEST_OBJECT_MIB} MiB ${place()}: write the objects as a List`);
      }
      parser.write(text);
    }
  } catch (error) {
    if (!(error instanceof TokenizerError || error instanceof TokenParserError)) throw error;
    // Only the tokenizer knows where inside a token it stopped.
    offset = Number(/absolute position "(\d+)"/.exec(messageOf(error))?.[1] ?? offset);
    throw new Flaw(`is not valid JSON ${place()}: correct it, or write it again`);
  }
  try {
    parser.end();
  } catch {
    offset = chunk.offset + Buffer.byteLength(chunk.text) - 1;
    throw new Flaw(`is cut short ${place()}: write it again`);
  }
}
