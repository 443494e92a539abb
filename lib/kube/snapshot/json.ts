import { LOGS_START, logsEnd } from "./format";
import { JsonText } from "./json-text";
import type { List, Lists } from "./lists";

const hasKind = (value: unknown): boolean => value instanceof Object && "kind" in value;

/** Calls `read` for each member of an array or object whose opening bracket has been read. */
async function eachUntil(json: JsonText, closing: string, read: () => Promise<void>): Promise<void> {
  if (await json.accept(closing)) return;
  do await read();
  while (await json.accept(","));
  await json.expect(closing);
}

/** A List's items are handed on one at a time, so that the file is never in memory whole. */
async function readDocument(json: JsonText, lists: Lists): Promise<void> {
  if (!(await json.accept("{"))) return lists.add(await json.value(), json.place);
  const document = Object.create(null) as Record<string, unknown>;
  await eachUntil(json, "}", async () => {
    const key = await json.key();
    await json.expect(":");
    if (key !== "items" || !(await json.accept("["))) return void (document[key] = await json.value());
    const kindless: unknown[] = (document.items = []);
    const { kind, apiVersion } = document;
    const list: List =
      typeof kind === "string" && kind.endsWith("List")
        ? { kind, apiVersion: typeof apiVersion === "string" ? apiVersion : undefined }
        : {};
    await eachUntil(json, "]", async () => {
      const item = await json.value();
      // An item without a kind waits until its list has named one.
      if (list.kind || hasKind(item)) lists.add(item, json.place, list, 1);
      else kindless.push(item);
    });
  });
  lists.add({ ...document }, json.place);
}

/** Reads one or more documents, each of which may be an array of them. */
export async function readJson(chunks: AsyncIterable<string>, lists: Lists): Promise<void> {
  const json = new JsonText(chunks[Symbol.asyncIterator]());
  for (let next = await json.peek(); next; next = await json.peek()) {
    if (next === "=") await json.skipSection(LOGS_START, ([, name = ""]) => logsEnd(name));
    else if (await json.accept("[")) await eachUntil(json, "]", () => readDocument(json, lists));
    else await readDocument(json, lists);
  }
}
