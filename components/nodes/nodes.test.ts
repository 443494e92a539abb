import { expect, test } from "vitest";
import type { NodeRow, NodesPatch } from "@/lib/api/nodes";
import { applyNodesPatch } from "./apply-patch";
import { choicesOf, filterNodes, sortNodes, type Filters } from "./filter";
import { mapRows } from "./map-rows";
import { summarise } from "./summarise";

const row = (name: string, fields: Partial<NodeRow> = {}): NodeRow => ({
  name,
  uid: name,
  status: "Ready",
  problems: [],
  trouble: null,
  drained: false,
  leftBehind: [],
  tainted: false,
  dedicated: false,
  outsideCordon: null,
  unschedulable: false,
  controlPlane: false,
  zone: null,
  pool: null,
  kubeletVersion: null,
  kernelVersion: null,
  labels: {},
  podCount: 1,
  requested: { cpu: 1000, memory: 50, pods: 1 },
  allocatable: { cpu: 4000, memory: 100, pods: 110 },
  cordon: null,
  drain: { verdict: "safe", headline: "", cause: "", outdated: false },
  ...fields,
});

const patch = (fields: Partial<NodesPatch>): NodesPatch => ({
  cluster: "uid",
  stale: false,
  staleReason: null,
  syncedAt: 0,
  checked: { done: 0, total: 0 },
  nodes: [],
  reset: false,
  removed: [],
  ...fields,
});

const namesOf = (nodes: NodeRow[]) => nodes.map(({ name }) => name);
const NO_FILTERS: Filters = { search: "", status: "", verdict: "", zone: "", pool: "", kubelet: "", kernel: "" };

test("a patch changes, adds and removes nodes, and leaves the others as they are", () => {
  const first = applyNodesPatch(undefined, patch({ reset: true, nodes: [row("a"), row("b"), row("c")] }));
  const next = applyNodesPatch(first, patch({ nodes: [row("b", { podCount: 9 }), row("d")], removed: ["c"] }));
  expect(next.nodes).toMatchObject([{ name: "a" }, { name: "b", podCount: 9 }, { name: "d" }]);
  expect(next.nodes[0]).toBe(first.nodes[0]);
  expect(applyNodesPatch(next, patch({ stale: true })).nodes).toBe(next.nodes);
});

test("a reset after reconnecting drops the nodes that went meanwhile", () => {
  const before = applyNodesPatch(undefined, patch({ reset: true, nodes: [row("a"), row("b")] }));
  expect(namesOf(applyNodesPatch(before, patch({ reset: true, nodes: [row("b")] })).nodes)).toEqual(["b"]);
});

test("a node must pass every filter, and a cordoned one is still Ready", () => {
  const nodes = [row("a", { zone: "east" }), row("b", { zone: "east", unschedulable: true }), row("c")];
  const pick = (filters: Partial<Filters>, selected?: Set<string>) =>
    namesOf(filterNodes(nodes, { ...NO_FILTERS, ...filters }, selected));
  expect(pick({ status: "Ready", zone: "east" })).toEqual(["a", "b"]);
  expect(pick({ status: "Cordoned" })).toEqual(["b"]);
  expect(pick({ search: "EAST" }, new Set(["a", "c"]))).toEqual(["a"]);
  expect(choicesOf(nodes, "zone")).toEqual([{ value: "east", label: "east", note: 2 }]);
});

test("names sort by their numbers, and a node without a verdict sorts last", () => {
  const nodes = [
    row("n-10"),
    row("n-1", { drain: null }),
    row("n-2", { drain: { verdict: "risky", headline: "", cause: "", outdated: false } }),
  ];
  expect(namesOf(sortNodes(nodes, "name"))).toEqual(["n-1", "n-2", "n-10"]);
  expect(namesOf(sortNodes(nodes, "verdict"))).toEqual(["n-10", "n-2", "n-1"]);
});

test("headroom and the nodes to start with count only workers that can take pods", () => {
  const { headroom, startWith } = summarise([
    row("busy", { podCount: 9 }),
    row("idle"),
    row("cordoned", { unschedulable: true, tainted: true }),
    row("dead", { status: "Unknown", tainted: true }),
    row("control", { controlPlane: true, tainted: true, dedicated: true }),
    row("dedicated", { tainted: true, dedicated: true, drain: null }),
  ]);
  expect(headroom).toEqual({ cpu: { amount: 6000, share: 0.375 }, memory: { amount: 100, share: 0.25 } });
  expect(namesOf(startWith)).toEqual(["idle", "busy"]);
});

test("a word for a state finds the nodes in that state, and not those in its opposite", () => {
  const drain = { verdict: "blocked", headline: "", cause: "no safe way to move db", outdated: false } as const;
  const nodes = [row("a"), row("b", { status: "NotReady", drain })];
  const found = ["ready", "not ready", "NotReady", "safe", "db"].map((search) =>
    namesOf(filterNodes(nodes, { ...NO_FILTERS, search })).join(),
  );
  expect(found).toEqual(["a", "b", "b", "a", "b"]);
});

test("the map breaks each group into lines of tiles", () => {
  const nodes = [row("a", { zone: "east" }), row("b"), row("c", { zone: "east" }), row("d", { zone: "east" })];
  const lines = mapRows(nodes, "zone", 2).map(({ heading, nodes }) => heading ?? namesOf(nodes));
  expect(lines).toEqual(["east", ["a", "c"], ["d"], "No zone", ["b"]]);
});
