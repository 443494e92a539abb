import { truncateSync } from "node:fs";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { budget, deployment, nodes, snapshotOf } from "@/test/builders";
import { folderWith } from "@/test/files";
import { stateOf } from "../objects/convert";
import { RESOURCES } from "../objects/resources";
import { readSnapshot } from "./read";

const list = snapshotOf(
  nodes("a", "b"),
  deployment("web", ["a", "b"], { labels: { owner: "équipe" } }),
  budget("web", {}),
);
const json = JSON.stringify(list, null, 4);
const yaml = dump(list, { sortKeys: true, skipInvalid: true });
const utf16 = (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");
const typedLists = (typeFirst: boolean) =>
  list.items.map(({ kind, apiVersion, ...item }) => {
    const type = { kind: `${kind}List`, apiVersion };
    return JSON.stringify(typeFirst ? { ...type, items: [item] } : { items: [item], ...type });
  });

const read = (content: string | Buffer | object) => readSnapshot(folderWith({ file: content })("file"));
const contentsOf = (state: ReturnType<typeof stateOf>) => RESOURCES.flatMap(({ kind }) => state.all(kind));

test.each<[string, string | Buffer | object]>([
  ["a JSON List", json],
  ["JSON with a byte-order mark and CRLF", `\uFEFF${json.replaceAll("\n", "\r\n")}`],
  ["JSON from PowerShell", utf16(json)],
  ["concatenated objects", list.items.map((item) => JSON.stringify(item)).join("")],
  ["an array of Lists", [list]],
  ["the API server's lists", typedLists(true).join("\n")],
  ["the API server's lists with sorted keys", typedLists(false).join("\n")],
  ["a YAML List", yaml],
  ["YAML from PowerShell", utf16(yaml)],
  ["YAML documents", `# saved\n---\n${list.items.map((item) => dump(item, { skipInvalid: true })).join("---\n")}---\n`],
  ["YAML with unquoted times", yaml.replace(/'(\d{4}-[^']+Z)'/g, "$1")],
  ["unknown kinds", { ...list, items: [{ kind: "AllowList", items: ["x"], metadata: { name: "x" } }, ...list.items] }],
])("%s gives the same cluster", async (_, content) => {
  expect(contentsOf(await read(content))).toEqual(contentsOf(stateOf(list.items)));
});

test("a kind without objects is absent, unless Sluice wrote down that it looked", async () => {
  expect((await read(list)).gaps.get("Job")).toBe("absent");
  const { gaps } = await read({ ...list, sluice: { version: 1, listed: ["Job"], forbidden: ["Service"] } });
  expect([gaps.get("Job"), gaps.get("Service"), gaps.get("Pod")]).toEqual([undefined, "forbidden", undefined]);
});

test.each<[string | object, RegExp]>([
  ["", /is empty/],
  ['{\n"kind": "List",\n"items": [\n{,', /is not valid JSON at line 4 /],
  ['{"kind": "List", "items": [{\n"kind": "Node",\n"a\\\\": 1 2}]}', /is not valid JSON at line 3 /],
  ['{\n"kind": "List",\n\n"items": nope}', /is not valid JSON at line 4 /],
  [`${json}\nerror: the server is gone`, /is not valid JSON at line \d+/],
  ["kind: Node\nmetadata:\n\tname: a", /is not valid YAML at line 3 /],
  [yaml + yaml, /is not valid YAML at line \d+ \(duplicated mapping key/],
  ["NAME   STATUS\nnode-a Ready", /not a Kubernetes object in document 1/],
  ["&self [*self]", /not a Kubernetes object/],
  [{ kind: "List", items: [{ metadata: { name: "a" } }] }, /not a Kubernetes object at line/],
  [json.replace('"100m"', '"lots"'), /is malformed at line \d+.* default\/web has a bad spec.template/],
  [{ kind: "List", items: [] }, /holds no nodes/],
  [{ ...list, metadata: { continue: "more" } }, /only the first page/],
  [{ ...list, sluice: { version: 2 } }, /has format 2/],
])("a bad file is refused with its name and the place (%#)", async (content, problem) => {
  const refusal = expect(read(content)).rejects;
  await refusal.toThrow(problem);
  await refusal.toMatchObject({ code: "invalid", message: expect.stringMatching(/^The snapshot \S+file [^\n]+\.$/) });
});

test.each([json, yaml.slice(0, yaml.lastIndexOf("List"))])(
  "a List is refused wherever it is cut (%#)",
  async (text) => {
    for (let end = text.length - 1; end > 0; end -= 331) {
      await expect(read(text.slice(0, end))).rejects.toMatchObject({ code: "invalid" });
    }
  },
);

test.each([
  [json, 2049, /over the 2048 MiB limit for JSON/],
  [yaml, 65, /over the 64 MiB limit for YAML/],
])("a file over the limit is refused before it is read (%#)", async (text, mebibytes, problem) => {
  const path = folderWith({ file: text })("file");
  truncateSync(path, mebibytes * 2 ** 20);
  await expect(readSnapshot(path, () => expect.unreachable())).rejects.toThrow(problem);
});

test("progress rises to the file's size", async () => {
  const content = json.replace("{", `{${" ".repeat(300_000)}`);
  const steps: number[] = [];
  await readSnapshot(folderWith({ content })("content"), (done, total) => steps.push(done / total));
  expect(steps).toEqual(steps.toSorted((a, b) => a - b));
  expect([steps[0]! < 1, steps.at(-1)]).toEqual([true, 1]);
});
