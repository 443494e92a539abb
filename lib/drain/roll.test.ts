import { describe, expect, test } from "vitest";
import type { NodeAction } from "@/lib/api/runs";
import { cluster, deployment, node, nodes, NOW, statefulSet, volume } from "@/test/builders";
import { Trial } from "@/test/trial";
import { failNode } from "./cordons";
import { actOn } from "./node-actions";
import { checkSchedule, opensAt } from "./schedule";

const ROLL = { roll: true, order: "given" } as const;
const web = cluster(nodes("a", "b", "c"), deployment("web", ["a", "b"]));

const phases = ({ run }: Trial): string[] => [...run.nodes.values()].map(({ phase }) => phase);
const cordoned = ({ truth }: Trial): string[] =>
  truth.all("Node").flatMap((each) => (each.unschedulable ? each.name : []));
const act = (trial: Trial, name: string, action: NodeAction): Trial =>
  trial.record(...actOn(trial.run.nodes.get(name)!, action, "operator"));
const change = (trial: Trial, name: string, fields: object): void => {
  const live = trial.truth.get("Node", name)!;
  trial.truth.put({ ...live, resourceVersion: `${live.resourceVersion}+`, ...fields });
};

test("a roll has one node away at a time, and waits for its maintenance", () => {
  const trial = new Trial(web, ["a", "b"], ROLL).go(600);
  expect([phases(trial), cordoned(trial)]).toEqual([["maintenance", "waiting"], ["a"]]);
  act(trial, "a", "done").go(600);
  expect([phases(trial), cordoned(trial)]).toEqual([["done", "maintenance"], ["b"]]);
  expect([act(trial, "b", "done").go().run.state, cordoned(trial)]).toEqual(["succeeded", []]);
});

test("a node is uncordoned only once it is Ready again", () => {
  const trial = new Trial(web, ["a"], { ...ROLL, maintenanceEnds: "reboot" }).go(60);
  change(trial, "a", { bootId: "second", ready: "False" });
  expect([phases(trial.go(60)), cordoned(trial)]).toEqual([["returning"], ["a"]]);
  change(trial, "a", { ready: "True" });
  expect([trial.go().run.state, cordoned(trial)]).toEqual(["succeeded", []]);
});

test("a reboot ends the maintenance only if that was asked for", () => {
  const trial = new Trial(web, ["a"], ROLL).go(60);
  change(trial, "a", { bootId: "second" });
  expect(phases(trial.go(60))).toEqual(["maintenance"]);
});

test("the next node waits for a pod that was Pending until its own came back", () => {
  const state = cluster(nodes("a", "b"), volume("disk", { node: "a" }), statefulSet("db", ["a"], { claims: ["disk"] }));
  const trial = new Trial(state, ["a", "b"], ROLL).go(60);
  act(trial, "a", "done").go(600, () => cordoned(trial).includes("b"));
  expect(trial.serving("db")).toBe(1);
  expect(act(trial.go(60), "b", "done").go().run.state).toBe("succeeded");
});

test("failed maintenance pauses the roll with the node cordoned, and a skipped node is no success", () => {
  const trial = new Trial(web, ["a", "b"], ROLL).go(60);
  trial.record(...failNode(trial, "a", "The command exited 1.")).go(600);
  expect([trial.run.state, cordoned(trial)]).toEqual(["paused", ["a"]]);
  expect(phases(act(trial, "a", "retry"))).toEqual(["maintenance", "waiting"]);
  trial.record(...failNode(trial, "a", "The command exited 1."));
  act(trial, "a", "skip").record({ type: "resumed", by: "operator" }).go(60);
  expect(act(trial, "b", "done").go().run).toMatchObject({
    state: "degraded",
    message: "a was skipped. Still cordoned: a.",
  });
});

test("a replacement that returns pauses the roll before the maintenance", () => {
  const spec = { tolerations: [{ operator: "Exists" }] };
  const trial = new Trial(cluster(node("a"), deployment("operator", ["a"], { spec })), ["a"], ROLL).go(600);
  expect([trial.run.state, phases(trial)]).toEqual(["paused", ["draining"]]);
  expect(phases(trial.record({ type: "resumed", by: "operator" }).go(60))).toEqual(["maintenance"]);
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
    const trial = new Trial(web, ["a", "b"], ROLL, { schedule: { window } }).go(3600);
    act(trial, "a", "done").go(3600);
    expect([trial.run.state, phases(trial), cordoned(trial)]).toEqual(["queued", ["done", "waiting"], []]);
    expect(phases(trial.go(23 * 3600))).toEqual(["done", "maintenance"]);
  });

  test.each([{ cron: "whenever" }, { timeZone: "Mars/Olympus" }, { cron: "0 0 31 2 *" }])("%o is refused", (wrong) => {
    expect(() => checkSchedule({ window: { ...window, ...wrong } }, NOW)).toThrow(/^The window/);
  });
});
