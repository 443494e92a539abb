import { describe, expect, test } from "vitest";
import type { NodeAction } from "@/lib/api/runs";
import { cluster, deployment, node, nodes, NOW, statefulSet, volume } from "@/test/builders";
import { TestRun } from "@/test/test-run";
import { predictedLowest } from "../forecast";
import { checkSchedule, opensAt } from "../schedule";
import { actOn } from "./actions";
import { failNode } from "./cordons";

const ROLL = { roll: true, order: "given" } as const;
const web = cluster(nodes("a", "b", "c"), deployment("web", ["a", "b"]));

const phases = ({ run }: TestRun): string[] => [...run.nodes.values()].map(({ phase }) => phase);
const cordoned = ({ truth }: TestRun): string[] =>
  truth.all("Node").flatMap((each) => (each.unschedulable ? each.name : []));
const act = (drain: TestRun, name: string, action: NodeAction): TestRun =>
  drain.record(...actOn(drain.run.nodes.get(name)!, action, "operator"));
const change = (drain: TestRun, name: string, fields: object): void => {
  const live = drain.truth.get("Node", name)!;
  drain.truth.put({ ...live, resourceVersion: `${live.resourceVersion}+`, ...fields });
};

test("a roll has one node away at a time, and waits for its maintenance", () => {
  const drain = new TestRun(web, ["a", "b"], ROLL).go(600);
  expect([phases(drain), cordoned(drain)]).toEqual([["maintenance", "waiting"], ["a"]]);
  act(drain, "a", "done").go(600);
  expect([phases(drain), cordoned(drain)]).toEqual([["done", "maintenance"], ["b"]]);
  expect([act(drain, "b", "done").go().run.state, cordoned(drain)]).toEqual(["succeeded", []]);
});

test("a node is uncordoned only once it is Ready again", () => {
  const drain = new TestRun(web, ["a"], { ...ROLL, maintenanceEnds: "reboot" }).go(60);
  change(drain, "a", { bootId: "second", ready: "False" });
  expect([phases(drain.go(60)), cordoned(drain)]).toEqual([["returning"], ["a"]]);
  change(drain, "a", { ready: "True" });
  expect([drain.go().run.state, cordoned(drain)]).toEqual(["succeeded", []]);
});

test("a reboot ends the maintenance only if that was asked for", () => {
  const drain = new TestRun(web, ["a"], ROLL).go(60);
  change(drain, "a", { bootId: "second" });
  expect(phases(drain.go(60))).toEqual(["maintenance"]);
});

test("the next node waits for a pod that was Pending until its own came back", () => {
  const state = cluster(nodes("a", "b"), volume("disk", { node: "a" }), statefulSet("db", ["a"], { claims: ["disk"] }));
  const drain = new TestRun(state, ["a", "b"], ROLL).go(60);
  act(drain, "a", "done").go(600, () => cordoned(drain).includes("b"));
  expect(drain.serving("db")).toBe(1);
  expect(act(drain.go(60), "b", "done").go().run.state).toBe("succeeded");
});

test("failed maintenance pauses the roll with the node cordoned, and a skipped node is no success", () => {
  const drain = new TestRun(web, ["a", "b"], ROLL).go(60);
  drain.record(...failNode(drain, "a", "The command exited 1.")).go(600);
  expect([drain.run.state, cordoned(drain)]).toEqual(["paused", ["a"]]);
  expect(phases(act(drain, "a", "retry"))).toEqual(["maintenance", "waiting"]);
  drain.record(...failNode(drain, "a", "The command exited 1."));
  act(drain, "a", "skip").record({ type: "resumed", by: "operator" }).go(60);
  expect(act(drain, "b", "done").go().run).toMatchObject({
    state: "degraded",
    message: "a was skipped. Still cordoned: a.",
  });
});

test("a replacement that returns pauses the roll before the maintenance", () => {
  const spec = { tolerations: [{ operator: "Exists" }] };
  const drain = new TestRun(cluster(node("a"), deployment("operator", ["a"], { spec })), ["a"], ROLL).go(600);
  expect([drain.run.state, phases(drain)]).toEqual(["paused", ["draining"]]);
  expect(phases(drain.record({ type: "resumed", by: "operator" }).go(60))).toEqual(["maintenance"]);
});

describe("a window", () => {
  // NOW is 11:00 in Berlin.
  const window = { cron: "0 11 * * *", durationSeconds: 600, timeZone: "Europe/Berlin" };

  test.each([
    [-1, 0],
    [0, 0],
    [599, 599],
    [600, 24 * 3600],
  ])("at %is from its opening, a node may begin at %is", (now, opens) => {
    expect(opensAt({ window }, NOW + now * 1000)).toBe(NOW + opens * 1000);
  });

  test("lets a node that has begun finish, and begins no other until it opens again", () => {
    const drain = new TestRun(web, ["a", "b"], ROLL, { schedule: { window } }).go(3600);
    act(drain, "a", "done").go(3600);
    expect([drain.run.state, phases(drain), cordoned(drain)]).toEqual(["queued", ["done", "waiting"], []]);
    expect(phases(drain.go(23 * 3600))).toEqual(["done", "maintenance"]);
  });

  test.each([{ cron: "whenever" }, { timeZone: "Mars/Olympus" }, { cron: "0 0 31 2 *" }])("%o is refused", (wrong) => {
    expect(() => checkSchedule({ window: { ...window, ...wrong } }, NOW)).toThrow(/^The window/);
  });
});

test("the outage that was accepted for one node is still the prediction after the next node's review", () => {
  const state = cluster(nodes("a", "b", "c"), deployment("web", ["a"]));
  const drain = new TestRun(state, ["a"], ROLL).go(600);
  const { workload } = drain.preview.workloads[0]!;
  const workloads = [{ workload, readyNow: 2, readyLowest: 1, readyAfter: 2, pendingReplacements: 0 }];
  drain.record({ type: "reviewed", batches: [[]], forecast: { pods: [], workloads } });
  expect(predictedLowest(drain.run, workload)).toBe(0);
});
