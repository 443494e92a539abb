import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Operator } from "@/e2e/support/operator";
import { temporaryFolder } from "@/e2e/support/sluice";
import { LOAD_BALANCER_LABEL } from "@/lib/api/marks";
import type { RunView } from "@/lib/api/runs";
import type { Node } from "@/lib/cluster/objects";
import { isServing } from "@/lib/cluster/pods";
import { budget, deployment, node, nodes, podsOf, snapshotOf, statefulSet } from "@/test/builders";
import { callOffStart } from "./call-off";
import { cordonNode } from "./cordon";
import { exportRun } from "./history";
import { getNode } from "./nodes";
import { actOnNode, cancelRun, pauseRun } from "./steer";
import { uncordonNode } from "./uncordon";

async function rehearse(...parts) {
  const snapshot = join(temporaryFolder(), "cluster.json");
  writeFileSync(snapshot, JSON.stringify(snapshotOf(parts)));
  const operator = await Operator.open({ snapshot });
  onTestFinished(() => operator.close());
  const { state } = await operator.scope.sluice.cluster();
  const live = (name: string): Node => state.get("Node", name)!;
  const change = (name: string, fields: Partial<Node>) =>
    state.put({ ...live(name), resourceVersion: `${live(name).resourceVersion}+`, ...fields });
  return { operator, scope: operator.scope, state, live, change };
}

const QUICK = { startMs: 1000 };
const ROLL = { roll: true, order: "given" } as const;
const NOW_OR_NEVER = { nodeTimeoutSeconds: 0 };
const inMaintenance = (name: string) => (run: RunView) =>
  run.nodes.some((each) => each.name === name && each.phase === "maintenance");
const marksOf = ({ annotations, labels, taints }: Node): string[] =>
  [...Object.keys({ ...annotations, ...labels }), ...taints.map(({ key }) => key)].filter((key) =>
    /^(sluice|node\.kubernetes\.io)\//.test(key),
  );

test("a drain with a deadline takes a later node of a roll at once, and the roll begins no other meanwhile", async () => {
  const { operator, scope, live } = await rehearse(
    nodes("a", "b", "c", "d"),
    deployment("db", ["b"]),
    budget("db", { maxUnavailable: 0 }),
  );
  const roll = await operator.start(["a", "b"], ROLL);
  await operator.until(roll, inMaintenance("a"));
  const urgent = await operator.start(["b"], { deadlineSeconds: 3600 });
  await operator.until(urgent, ({ nodes: [b] }) => b?.phase === "draining");
  await actOnNode(scope, roll, "a", "done");
  const waiting = await operator.until(roll, ({ message }) => message.includes(`Run ${urgent} drains b`));
  expect([waiting.state, live("b").unschedulable]).toEqual(["running", true]);
  await cancelRun(scope, urgent);
  await operator.until(roll, ({ state, nodes: [, b] }) => b?.phase === "draining" || state === "paused");
});

test("two runs never take a workload's two replicas between them", async () => {
  const { operator, state } = await rehearse(nodes("a", "b", "c"), deployment("web", ["a", "b"]));
  let lowest = 2;
  state.subscribe(() => (lowest = Math.min(lowest, podsOf(state, "web").filter(isServing).length)));
  const first = await operator.start(["a"]);
  await operator.until(first, ({ pods }) => pods[0]?.evictedAt);
  const ids = [first, await operator.start(["b"], { deadlineSeconds: 600 })];
  const runs = await Promise.all(ids.map((id) => operator.end(id)));
  expect(runs[1]!.accepted).toEqual([]);
  expect(runs[1]!.startedAt).toBeLessThan(runs[0]!.endedAt!);
  expect([runs.map((run) => run.state), lowest]).toEqual([["succeeded", "succeeded"], 1]);
}, 60_000);

test("a node that was off keeps its cordon and taint until it is back, and then nothing of Sluice's", async () => {
  const { operator, scope, live, change } = await rehearse(
    node("a", { dead: true }),
    node("b"),
    statefulSet("db", ["a"], QUICK),
  );
  await expect(operator.start(["b"], { poweredOff: true })).rejects.toThrow("b is not off");
  for (const _ of [1, 2])
    expect((await operator.end(await operator.start(["a"], { poweredOff: true }))).state).toBe("succeeded");
  await cordonNode(scope, "a", "New mainboard");
  await expect(uncordonNode(scope, "a", NOW_OR_NEVER)).rejects.toMatchObject({ code: "unhealthy" });
  expect(marksOf(live("a"))).toContain("node.kubernetes.io/out-of-service");

  const taints = live("a").taints.filter(({ key }) => !key.endsWith("/unreachable"));
  change("a", { ready: "True", conditions: live("b").conditions, taints });
  expect(await uncordonNode(scope, "a", { nodeTimeoutSeconds: 5 })).toEqual({ changed: true });
  expect([live("a").unschedulable, marksOf(live("a"))]).toEqual([false, []]);
  expect(await uncordonNode(scope, "a")).toEqual({ changed: false });
});

test("a drained node is held to what it was, unless forced, and one that was only cordoned is not", async () => {
  const { operator, scope, live, change } = await rehearse(nodes("a", "b"));
  await operator.end(await operator.start(["a"]));
  expect([await cordonNode(scope, "b", "Look"), await cordonNode(scope, "b", "Look")]).toEqual([
    { changed: true },
    { changed: false },
  ]);
  for (const name of ["a", "b"])
    change(name, { conditions: [...live(name).conditions, { type: "KernelDeadlock", status: "True" }] });
  await expect(uncordonNode(scope, "a", NOW_OR_NEVER)).rejects.toThrow(
    "KernelDeadlock=True, which it did not have before",
  );
  const warned = { changed: true, warning: "It has KernelDeadlock=True." };
  expect([await uncordonNode(scope, "a", { force: true }), await uncordonNode(scope, "b")]).toEqual([warned, warned]);
});

test("a label that kubectl's uncordon leaves behind is shown, and removed even after another cordon", async () => {
  const { operator, scope, live, change } = await rehearse(nodes("a", "b"));
  await operator.end(await operator.start(["a", "b"], { leaveLoadBalancersSeconds: 0 }));
  for (const name of ["a", "b"]) change(name, { unschedulable: false, taints: [] });
  expect((await getNode(scope, "a")).leftBehind).toEqual([LOAD_BALANCER_LABEL]);
  await cordonNode(scope, "b");
  for (const name of ["a", "b"]) await uncordonNode(scope, name, NOW_OR_NEVER);
  expect([marksOf(live("a")), marksOf(live("b"))]).toEqual([[], []]);
});

test.each([
  ["done", false],
  ["cancel", true],
])("a roll that takes over an abandoned one and ends by %s leaves its node cordoned: %s", async (end, cordoned) => {
  const { operator, scope, live } = await rehearse(nodes("a", "b"));
  const first = await operator.start(["a"], ROLL);
  await operator.until(first, inMaintenance("a"));
  await pauseRun(scope, first);
  const second = await operator.start(["a"], ROLL, { takeOver: true });
  await operator.until(second, inMaintenance("a"));
  await (end === "done" ? actOnNode(scope, second, "a", "done") : cancelRun(scope, second));
  await operator.end(second);
  expect(live("a").unschedulable).toBe(cordoned);
});

test("a drain whose accepted outcome comes true says so", async () => {
  const { operator } = await rehearse(node("a"), deployment("web", ["a"]));
  expect(await operator.end(await operator.start(["a"]))).toMatchObject({
    state: "degraded",
    message: expect.stringMatching(/^It went as accepted\. default\/web has 0 of 1 Ready/),
  });
}, 30_000);

test("calling a start off names the run that it has created, if any", async () => {
  const { operator, scope } = await rehearse(nodes("a", "b"));
  const id = await operator.start(["a"], {}, { key: "first-start" });
  expect([await callOffStart(scope, "first-start"), await callOffStart(scope, "first-sta")]).toEqual([
    { id },
    { id: null },
  ]);
});

test("a roll's record counts the pods that have moved onto its later nodes", async () => {
  const { operator, scope } = await rehearse(nodes("a", "b"), deployment("web", ["a"], QUICK));
  const id = await operator.start(["a", "b"], ROLL);
  const run = await operator.until(id, inMaintenance("a"));
  expect(run.progress).toMatchObject({ pods: 2, gone: 1 });
  await actOnNode(scope, id, "b", "skip");
  expect((await operator.until(id, () => true)).progress).toMatchObject({ pods: 1, gone: 1 });
}, 30_000);

test("a skipped node's pods are said to have stayed, and are not counted", async () => {
  const { operator, scope } = await rehearse(
    nodes("a", "b", "c"),
    statefulSet("db", ["a", "b"]),
    budget("db", { maxUnavailable: 0 }),
  );
  const id = await operator.start(["a", "b"], ROLL);
  await operator.until(id, ({ progress }) => progress.stuck > 0);
  for (const name of ["b", "a"]) await actOnNode(scope, id, name, "skip");
  const run = await operator.end(id);
  expect([run.pods.map(({ status }) => status), run.progress.pods]).toEqual([["skipped", "skipped"], 0]);
  expect(run.nodes.map(({ remaining }) => remaining)).toEqual([["default/db-0"], ["default/db-1"]]);
  expect(await exportRun(scope, id, "markdown")).toMatch(/\| a +\| skipped .*default\/db-0/);
});

test("a node that stays down after its reboot shows the gate that it fails", async () => {
  const { operator, change } = await rehearse(nodes("a", "b"));
  const id = await operator.start(["a"], { ...ROLL, maintenanceEnds: "reboot", nodeTimeoutSeconds: 1 });
  await operator.until(id, inMaintenance("a"));
  change("a", { ready: "Unknown" });
  const paused = await operator.until(id, ({ state }) => state === "paused");
  expect(paused.nodes[0]?.gates).toMatchObject([{ name: "ready", passed: false }]);
});
