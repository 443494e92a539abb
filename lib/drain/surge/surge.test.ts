import { expect, test } from "vitest";
import { budget, cluster, deployment, node, nodes, podOf, quota, statefulSet, volume } from "@/test/builders";
import { TestRun } from "@/test/test-run";
import { actOn } from "../nodes/actions";
import { restartedAtOf, surgeFor } from "./surge";

const api = (options = {}) => deployment("api", ["a"], options);

test.each([
  ["only a Deployment", [statefulSet("api", ["a"])]],
  ["Recreate", [api({ patch: { spec: { strategy: { type: "Recreate" } } } })]],
  ["may stop the old pod", [api({ patch: { spec: { strategy: { rollingUpdate: { maxUnavailable: 1 } } } } })]],
  ["paused", [api({ patch: { spec: { paused: true } } })]],
  ["single writer", [api({ claims: ["data"] }), volume("data")]],
  ["forbids any disruption", [api(), budget("api", { maxUnavailable: "0%" })]],
  ["quota tight", [api(), quota("tight", { pods: 1 })]],
  ["no other node", [api({ cpu: 3 }), deployment("filler", ["b"], { cpu: 2 })]],
])("no surge: %s", (whyNot, parts) => {
  const state = cluster(nodes("a", "b"), parts);
  expect(surgeFor(state, podOf(state, "api"), new Set(["a"]))).toEqual({ whyNot: expect.stringContaining(whyNot) });
});

test("a surge moves an only replica without an outage, even under minAvailable 1", () => {
  const drain = new TestRun(cluster(nodes("a", "b"), api(), budget("api", { minAvailable: 1 })), ["a"], {
    surge: true,
  }).go();
  expect([drain.run.state, drain.lowest.get("api")]).toEqual(["succeeded", 1]);
});

test("two surges do not count on the same room", () => {
  const state = cluster(node("a", { cpu: 8 }), node("b"), api({ cpu: 3 }), deployment("web", ["a"], { cpu: 3 }));
  const drain = new TestRun(state, ["a"], { surge: true }).go();
  expect(drain.events.filter((event) => event.type === "requested" && event.step.action === "surge")).toHaveLength(1);
  expect(drain.run.state).toBe("degraded");
});

test("a surge that times out is undone, and the old pod keeps serving", () => {
  const options = { surge: true, recoveryTimeoutSeconds: 20 };
  const drain = new TestRun(cluster(nodes("a", "b"), api()), ["a"], options, { startMs: () => 3_000_000 }).go();
  expect(drain.run.state).toBe("failed");
  expect(restartedAtOf(drain.truth.get("Deployment", "default/api"))).toBeUndefined();
  expect(drain.lowest.get("api")).toBe(1);
});

test.each(["careful", "fast"] as const)("a refused surge does not become an outage, at the %s pace", (pace) => {
  const forbidden = { outcome: "refused", cause: "forbidden", message: "may not patch" } as const;
  const fault = (step) => (step.action === "surge" ? forbidden : undefined);
  const drain = new TestRun(cluster(nodes("a", "b"), api()), ["a"], { surge: true, pace }, { fault }).go(60);
  expect(drain.removed).toEqual([]);
  expect(drain.waits("api")).toEqual([expect.stringContaining("The surge was refused: may not patch")]);
});

test("a time-out that pauses a roll undoes the surge too, and a retry surges again", () => {
  let startMs = 3_000_000;
  const options = { surge: true, roll: true, timeoutSeconds: 20 };
  const drain = new TestRun(cluster(nodes("a", "b"), api()), ["a"], options, { startMs: () => startMs }).go(60);
  expect([drain.run.state, restartedAtOf(drain.truth.get("Deployment", "default/api"))]).toEqual(["paused", undefined]);
  startMs = 1000;
  const a = drain.run.nodes.get("a")!;
  drain.record(...actOn(a, "retry", "operator"), { type: "resumed", by: "operator" }).go(60);
  expect([a.phase, drain.lowest.get("api")]).toEqual(["maintenance", 1]);
});

test("a pod that goes last waits for a surge's new pod to have a node, and no longer", () => {
  const dns = deployment("dns", ["a", "b"], { labels: { "k8s-app": "kube-dns" } });
  const { removed } = new TestRun(cluster(nodes("a", "b"), api(), dns), ["a"], { surge: true }).go();
  expect(removed.map(({ pod }) => pod.labels.app)).toEqual(["dns", "api"]);
});
