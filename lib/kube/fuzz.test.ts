/** Whatever the parsers are given, they end with a result or with a refusal that Sluice has worded. */
import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { isSluiceError } from "@/lib/api/errors";
import { isQuantity, parseQuantity } from "@/lib/cluster/quantity";
import { parseSelector } from "@/lib/cluster/selector";
import { budget, deployment, nodes, snapshotOf } from "@/test/builders";
import { folderWith, kubeconfigOf } from "@/test/files";
import { loadKubeconfig } from "./config/load";
import { JsonText } from "./snapshot/json-text";
import { readSnapshot } from "./snapshot/read";

const RUNS = { seed: 1, numRuns: 300 };

async function expectResultOrRefusal(parse: () => unknown): Promise<void> {
  try {
    await parse();
  } catch (error) {
    if (!isSluiceError(error)) throw error;
    expect(error.code).toBe("invalid");
  }
}

const madeOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 12 });
const SYNTAX = madeOf(...'{}[]",:\\\n\t -&*!|>#%0é\0', "---", "<<: ", "null", "1e999", "kind", "items", "__proto__");

/** The text with a few stretches replaced. */
const damaged = (text: string) =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(20), SYNTAX), { minLength: 1, maxLength: 3 })
    .map((edits) => edits.reduce((sofar, [at, cut, put]) => sofar.slice(0, at) + put + sofar.slice(at + cut), text));

/** The document with one value replaced by any other. */
const mistyped = (document: object) => {
  let values = 0;
  JSON.stringify(document, (_, value) => (values++, value));
  return fc.tuple(fc.nat(values), fc.jsonValue({ maxDepth: 2 })).map(([position, other]) => {
    let seen = 0;
    return JSON.stringify(document, (_, value) => (seen++ === position ? other : value), 2);
  });
};

const variantsOf = (document: object) =>
  fc.oneof(
    damaged(JSON.stringify(document, null, 2)),
    damaged(dump(document, { skipInvalid: true })),
    mistyped(document),
  );

test("selectors", async () => {
  const selectors = madeOf(..."a1=!,()<> ./-", " in ", " notin ");
  await fc.assert(
    fc.asyncProperty(selectors, (text) => expectResultOrRefusal(() => parseSelector(text))),
    RUNS,
  );
  expect(() => parseSelector("a=b,".repeat(50_000))).toThrow("may have 4096 characters");
});

test("quantities", () => {
  const quantities = madeOf(..."0199.+-eEimnKMG");
  const parses = (text: string) => {
    if (isQuantity(text)) expect(typeof parseQuantity(text)).toBe("bigint");
    else expect(() => parseQuantity(text)).toThrow("is not a Kubernetes quantity");
  };
  fc.assert(fc.property(quantities, parses), RUNS);
});

test.each<[string, object, (path: string) => Promise<unknown>]>([
  ["snapshots", snapshotOf(nodes("a"), deployment("web", ["a"]), budget("web", { minAvailable: 1 })), readSnapshot],
  [
    "kubeconfigs",
    kubeconfigOf(
      { server: "https://127.0.0.1:1", "proxy-url": "http://127.0.0.1:1" },
      { token: "t", as: "a", "as-user-extra": { b: ["c"] } },
    ),
    async (path) => (await loadKubeconfig({ path, env: {} }))?.connect().close(),
  ],
])("%s", async (_, document, read) => {
  const path = folderWith({})("file");
  const reads = (text: string) => (writeFileSync(path, text), expectResultOrRefusal(() => read(path)));
  await fc.assert(fc.asyncProperty(variantsOf(document), reads), RUNS);
});

test("JSON is cut into the values that JSON.parse finds, however it is laid out and arrives", async () => {
  const values = fc.array(fc.oneof(fc.jsonValue(), fc.dictionary(SYNTAX, fc.oneof(SYNTAX, fc.jsonValue()))));
  const cuts = async (wanted: unknown[], indent: number, size: number) => {
    const text = JSON.stringify(wanted, null, indent);
    async function* chunks() {
      for (let at = 0; at < text.length; at += size) yield text.slice(at, at + size);
    }
    const json = new JsonText(chunks());
    const found: unknown[] = [];
    await json.expect("[");
    while (!(await json.accept("]"))) {
      await json.accept(",");
      found.push(await json.value());
    }
    expect(JSON.stringify(found)).toBe(JSON.stringify(wanted));
  };
  await fc.assert(fc.asyncProperty(values, fc.nat(2), fc.integer({ min: 1, max: 300 }), cuts), RUNS);
});
