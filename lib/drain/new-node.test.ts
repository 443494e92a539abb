import { expect, test } from "vitest";
import { where } from "@/lib/cluster/indexes";
import { budget, cluster, daemonSet, deployment, pod } from "@/test/builders";
import { codes, outcomes, preview } from "@/test/previews";
import { TestRun } from "@/test/test-run";
import { autoscaled, pool } from "@/test/what-ifs";

/** Two nodes of 4 CPUs, in a pool that may have `max`. */
const growing = (max: number, ...parts: Parameters<typeof cluster>) =>
  autoscaled(cluster(pool("web", ["a", "b"]), ...parts), "web", max);
const only = [deployment("api", ["a"], { cpu: 3 }), pod("ballast", "b", { cpu: 3 })];
const four = [deployment("api", ["a", "a", "b", "b"], { cpu: "1800m" }), budget("api", { maxUnavailable: 1 })];

/** A run whose autoscaler has said this of the first pod that finds no node. */
function told(drain: TestRun, reason: string, message: string): TestRun {
  const waiting = () => drain.truth.find("Pod", where.unscheduled).find((one) => one.unschedulable);
  drain.go(60, waiting);
  const { uid, namespace, name } = waiting()!;
  const meta = { key: uid, uid, namespace, name, labels: {}, annotations: {}, createdAt: 0 };
  drain.truth.put({ kind: "Event", ...meta, about: uid, source: "cluster-autoscaler", reason, message, at: 0 });
  return drain;
}

test("a surge's pod waits for the new node, and the only replica keeps serving", () => {
  const drain = new TestRun(growing(3, only), ["a"], { surge: true }).go(60);
  expect([drain.preview.verdict, drain.waits("api")]).toEqual([
    "safe",
    [expect.stringContaining("waiting for a new node")],
  ]);
  expect([drain.go().run.state, drain.lowest.get("api")]).toEqual(["succeeded", 1]);
});

test("without a surge, an only replica that needs a new node is a risk", () => {
  expect(codes(preview(growing(3, only)))).toEqual(expect.arrayContaining(["risk new-node", "risk outage"]));
});

test("a budget only paces the drain of a full pool that grows", () => {
  const drain = told(new TestRun(growing(3, four), ["a"]), "TriggeredScaleUp", "web 2->3").go(30);
  expect([drain.preview.verdict, codes(drain.preview)[0]]).toEqual(["safe", "info new-node"]);
  expect(drain.waits("api").join()).toContain("waiting for a new node (cluster-autoscaler says: web 2->3)");
  expect([drain.go().run.state, drain.lowest.get("api")]).toEqual(["succeeded", 3]);
  expect(preview(growing(2, four)).verdict).toBe("blocked");
});

test("a new node's daemon pods take their share first", () => {
  const big = deployment("big", ["a"], { cpu: 3 });
  const agents = (cpu: number) => [daemonSet("agent", { cpu }), pod("ballast", "b", { cpu: 2 })];
  expect(outcomes(preview(growing(3, big, agents(1))))).toEqual(["moves", "stays"]);
  expect(outcomes(preview(growing(3, big, agents(1.5))))).toEqual(["pending", "stays"]);
});

test("no more replicas are taken once the autoscaler says no", () => {
  const drain = told(new TestRun(growing(3, four[0]), ["a", "b"]), "NotTriggerScaleUp", "max node group size reached");
  const taken = drain.go(20).removed.length;
  expect(drain.waits("api").join()).toMatch(/No more of default.api is taken: .*max node group size reached/);
  expect([drain.go(100).removed.length, taken < 4]).toEqual([taken, true]);
});

test("a surge that the autoscaler refuses is undone, and the run pauses", () => {
  const drain = told(new TestRun(growing(3, only), ["a"], { surge: true }), "NotTriggerScaleUp", "at maximum").go(60);
  expect([drain.run.state, drain.run.message]).toEqual(["paused", expect.stringContaining("at maximum")]);
  expect(drain.lowest.get("api")).toBe(1);
});

test("a surge that has lost its room since the preview pauses the run", () => {
  const accepted = preview(growing(3, only), { surge: true });
  const drain = new TestRun(growing(2, only), ["a"], { surge: true }, { preview: accepted }).go(60);
  expect([drain.run.state, drain.run.message]).toEqual(["paused", expect.stringContaining("cannot be surged now")]);
  expect(drain.record({ type: "resumed", by: "operator" }).go(60).removed).toEqual([]);
});

test("the wait for a node ends with the recovery timeout", () => {
  const state = growing(3, deployment("api", ["a", "b"], { cpu: 3 }));
  const { run } = new TestRun(state, ["a"], { recoveryTimeoutSeconds: 30 }).go();
  expect(run.state).toBe("degraded");
});
