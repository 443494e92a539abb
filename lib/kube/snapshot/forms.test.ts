import { symlinkSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { budget, deployment, namespace, nodes, snapshotOf } from "@/test/builders";
import { folderWith } from "@/test/files";
import { stateOf } from "../objects/convert";
import { RESOURCES } from "../objects/resources";
import { readManifests, readSnapshot } from "./read";

const { items } = snapshotOf(nodes("a", "b"), deployment("web", ["a", "b"]), budget("web", { minAvailable: 2 }));
const contentsOf = (state: ReturnType<typeof stateOf>) => RESOURCES.flatMap(({ kind }) => state.all(kind));
const expected = contentsOf(stateOf(items));
const read = (content: string | Buffer | object) => readSnapshot(folderWith({ file: content })("file"));

const yaml = (value: object) => dump(value, { sortKeys: true, skipInvalid: true, noRefs: true });
const json = (value: object) => `${JSON.stringify(value, null, 4)}\n`;
const handWritten = (objects: object[]) => ({ apiVersion: "v1", kind: "List", items: objects });
const fromKubectl = (objects: object[]) => ({ ...handWritten(objects), metadata: { resourceVersion: "" } });
const typedList = (kind: string, objects = items) => ({
  kind: `${kind}List`,
  apiVersion: RESOURCES.find((resource) => resource.kind === kind)?.apiVersion,
  metadata: { resourceVersion: "7" },
  items: objects.filter((item) => item.kind === kind).map(({ kind, apiVersion, ...item }) => item),
});
const kinds = [...new Set(items.map(({ kind }) => kind))];

/** Logs hold anything, and need not end in a line break. */
const LOG = `==== START logs for container main of pod default/web-0 ====
{"kind":"Pod", "cut
---
${"x".repeat(100_000)}==== END logs for container main of pod default/web-0 ====
`;

test.each<[string, string | Buffer]>([
  ["a cluster-info dump", kinds.map((kind) => json(typedList(kind)) + LOG).join("")],
  ["a cluster-info dump in YAML", kinds.map((kind) => yaml(typedList(kind)) + LOG).join("---\n")],
  ["gzipped JSON", gzipSync(json(handWritten(items)))],
  ["gzipped YAML", gzipSync(yaml(handWritten(items)))],
  ["a List whose kind is in lower case", yaml({ ...handWritten(items), kind: "list" })],
  ["JSON on one line", JSON.stringify(handWritten(items))],
  [
    "two objects a line",
    `{"kind":"List","items":[\n${items.map((item, index) => JSON.stringify(item) + (index % 2 ? "\n" : "")).join(",")}]}`,
  ],
  ["JSON without indentation", json(handWritten(items)).replace(/^ +/gm, "")],
])("%s gives the same cluster", async (_, content) => {
  expect(contentsOf(await read(content))).toEqual(expected);
});

test("a folder gives every Kubernetes file under it, and passes over the others", async () => {
  const path = folderWith({
    ...Object.fromEntries(
      kinds.slice(2).map((kind) => [`resources/default/${kind}.yaml`, `---\n${yaml(typedList(kind))}`]),
    ),
    "first.json": typedList(kinds[0]!),
    "second.JSON.gz": gzipSync(json(typedList(kinds[1]!))),
    "analysis.json": [{ name: "check", involvedObject: { kind: "Pod" } }],
    "pods-errors.json": ["forbidden"],
    "logs/app.json": '{"level":"info"}\nnot json',
    "logs/app.txt": "kind: [",
    "empty.yaml": "",
    ".git/old.json": '{"kind": "List", ',
  });
  expect(contentsOf(await readSnapshot(path("")))).toEqual(expected);
});

test("several files make one cluster, and the later object wins", async () => {
  const looser = { ...items.find(({ kind }) => kind === "PodDisruptionBudget"), spec: { minAvailable: 1 } };
  const path = folderWith({ cluster: handWritten(items), edit: yaml(looser) });
  const state = await readSnapshot([path("cluster"), path("edit")]);
  expect([state.all("Pod").length, state.all("PodDisruptionBudget")]).toMatchObject([2, [{ minAvailable: 1 }]]);
});

test("a folder with a damaged file, or without an end, is refused", async () => {
  const damaged = folderWith({
    "nodes.json": typedList("Node"),
    "pdb.json": json(typedList("PodDisruptionBudget")).slice(0, 200),
  });
  await expect(readSnapshot(damaged(""))).rejects.toThrow(/pdb\.json is cut short/);
  const looping = folderWith({ "nodes.json": typedList("Node") });
  symlinkSync(".", looping("again"));
  await expect(readSnapshot(looping(""))).rejects.toThrow("limit of 16 folders deep");
});

const withBudget = (type: object) =>
  handWritten(items.map((item) => (item.kind === "PodDisruptionBudget" ? { ...item, ...type } : item)));
const aliases = Array.from({ length: 9 }, (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level},`.repeat(9)}]`);

test.each<[string, string | Buffer | object, RegExp]>([
  ["a wrong apiVersion", withBudget({ apiVersion: "v1" }), /"web" .*apiVersion v1: write .*policy\/v1/],
  ["a kind in lower case", withBudget({ kind: "poddisruptionbudget" }), /"web" .*write kind PodDisruptionBudget/],
  ["Lists joined with >>", yaml(handWritten(items)).repeat(2), /joined with >>/],
  ["nested aliases", `l0: &l0 x\n${aliases.join("\n")}`, /aliases add more than the limit/],
  ["a cut gzip file", gzipSync(json(handWritten(items))).subarray(0, -20), /gzip file that is damaged or cut short/],
  ["a dump cut in a log", json(typedList("Node")) + LOG.slice(0, 200), /cut short/],
  ["a tar archive", gzipSync(`${"bundle/".padEnd(257, "\0")}ustar\0`), /unpack it, and give the folder/],
  ["YAML that unpacks past its limit", gzipSync(Buffer.alloc(65 * 2 ** 20, "a: b\n")), /over the 64 MiB limit/],
  ["JSON that unpacks to blanks", gzipSync(`[${" ".repeat(70 * 2 ** 20)}`), /over 32 MiB/],
])("%s is refused with its cause", async (_, content, cause) => {
  await expect(read(content)).rejects.toMatchObject({ code: "invalid", message: expect.stringMatching(cause) });
});

test("an operator's own Service is no slip", async () => {
  const knative = { apiVersion: "serving.knative.dev/v1", kind: "Service", metadata: { name: "web" } };
  expect(contentsOf(await read(handWritten([...items, knative])))).toEqual(expected);
});

const inNamespaces = (...names: string[]) =>
  snapshotOf(nodes("a"), ...names.map((name) => [namespace(name), deployment("web", ["a"], { namespace: name })]))
    .items;
const onlyNodes = inNamespaces();
const oneByOne = (...names: string[]) => [
  typedList("Node"),
  ...names.map((name) => typedList("Pod", inNamespaces(name))),
];
const kubernetes = { apiVersion: "v1", kind: "Service", metadata: { name: "kubernetes", namespace: "default" } };

test.each<[string, object, string[] | undefined]>([
  ["kubectl's nodes alone", fromKubectl(onlyNodes), []],
  ["kubectl without -A", fromKubectl(inNamespaces("shop")), ["shop"]],
  ["kubectl, once for each of two namespaces", [inNamespaces("a"), inNamespaces("b")].map(fromKubectl), ["a", "b"]],
  ["a dump without -A", oneByOne("default", "kube-system"), ["default", "kube-system"]],
  [
    "must-gather",
    oneByOne("default", "kube-system", "openshift-dns", "openshift-etcd"),
    ["default", "kube-system", "openshift-dns", "openshift-etcd"],
  ],
  ["kubectl with -A", fromKubectl(inNamespaces("shop", "data")), undefined],
  ["kubectl with -A, where one namespace has pods", fromKubectl([...inNamespaces("shop"), kubernetes]), undefined],
  ["a dump with -A", oneByOne("default", "kube-system", "shop", "data"), undefined],
  ["a hand-written file", handWritten(inNamespaces("shop")), undefined],
  ["Sluice's own", { ...handWritten(onlyNodes), sluice: { version: 1, listed: ["Pod"] } }, undefined],
])("which namespaces' pods are known: %s", async (_, content, namespaces) => {
  expect((await read(content)).snapshot?.onlyNamespaces).toEqual(namespaces);
});

test("manifests keep all their fields and kinds, and a file without any is refused", async () => {
  const map = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, data: { a: "b" } };
  const path = folderWith({ app: `${yaml(map)}---\n${yaml(typedList("Deployment"))}`, none: "# nothing\n" });
  expect(await readManifests([path("app")], "--apply")).toEqual([map, items.find(({ kind }) => kind === "Deployment")]);
  await expect(readManifests([path("none")], "--apply")).rejects.toThrow(/^The manifest \S+none holds no Kubernetes/);
});
