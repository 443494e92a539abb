import { expect, test } from "vitest";
import { digestOf } from "@/lib/runs/digest";
import { cluster, deployment, nodes } from "@/test/builders";
import { TestRun } from "@/test/test-run";
import { actOn } from "./actions";

const ROLL = { roll: true, order: "given" } as const;
// The tests' clock starts at 11:00 in Berlin.
const window = { cron: "0 11 * * *", durationSeconds: 600, timeZone: "Europe/Berlin" };
const filter = { condition: "RebootRequired" };
const DAY = 24 * 3600;

function change(state, name: string, fields): void {
  const live = state.get("Node", name);
  state.put({ ...live, resourceVersion: `${live.resourceVersion}+`, ...fields });
}
const reports = (status: string) => ({ conditions: [{ type: "RebootRequired", status }] });

function needing(...names: string[]) {
  const state = cluster(nodes("a", "b", "c", "d"), deployment("web", ["a", "b"])).fork();
  for (const name of names) change(state, name, reports("True"));
  return state;
}

const phases = ({ run }: TestRun) => run.batches.flat().map(({ name, phase }) => `${name} ${phase}`);
const cordoned = ({ truth }: TestRun) => truth.all("Node").flatMap((each) => (each.unschedulable ? each.name : []));
const done = (roll: TestRun, name: string) => roll.record(...actOn(roll.run.nodes.get(name)!, "done", "operator"));

test("each window takes the nodes that match when it opens, the control plane first, also after a restart", () => {
  const roll = new TestRun(needing("a", "b"), ["a", "b"], ROLL, { filter, schedule: { window } }).go(3600);
  done(roll, "a").go(3600);
  change(roll.truth, "b", reports("False"));
  change(roll.truth, "c", reports("True"));
  change(roll.truth, "d", { ...reports("True"), labels: { "node-role.kubernetes.io/control-plane": "" } });
  expect(phases(roll.go(3600))).toEqual(["a done", "b waiting"]);
  roll.go(DAY, () => phases(roll).includes("d maintenance")).crash();
  done(roll.go(10), "d").go(60);
  expect(phases(roll)).toEqual(["a done", "d done", "b skipped", "c maintenance"]);
  expect(done(roll, "c").go().run).toMatchObject({
    state: "succeeded",
    message: expect.stringContaining("Rolled a, c and d. Skipped b (it does not report RebootRequired)."),
  });
  expect(roll.events.some((event) => event.type === "node-cordoned" && event.node === "b")).toBe(false);
});

test("a node that stops matching once it has begun is seen through, and a silent one is not taken for patched", () => {
  const roll = new TestRun(needing("a", "c"), ["a", "c"], ROLL, { filter }).go(60);
  change(roll.truth, "a", reports("False"));
  change(roll.truth, "c", { ...reports("Unknown"), ready: "Unknown" });
  expect(phases(roll.go(60))).toEqual(["a maintenance", "c waiting"]);
  expect(phases(done(roll, "a").go(60))).not.toContain("c skipped");
});

test("after --stop-after no node begins, none stays cordoned, and the end says what is still to do", () => {
  const roll = new TestRun(needing(), ["a", "b", "c"], { ...ROLL, stopAfterSeconds: 600 }).go(700);
  expect(phases(roll)).toEqual(["a maintenance", "b waiting", "c waiting"]);
  expect([done(roll, "a").go().run.state, cordoned(roll)]).toEqual(["succeeded", []]);
  expect(roll.run.message).toContain("Rolled a. Still to do: b and c (no node begins after 10");
  expect(digestOf(roll.run)).toMatch(/^Rolled a\. Still to do: b and c .* No workload that it moved went down\.$/);
});

test.each([0.001, 0.004, 0.006, 0.02, 0.1])("a stop %s s in, with a cordon on its way, leaves none", (seconds) => {
  const roll = new TestRun(needing(), ["c", "d"], { ...ROLL, stopAfterSeconds: seconds }, { lagMs: () => 50 }).go(60);
  expect(phases(roll)).toEqual(["c maintenance", "d waiting"]);
  expect([done(roll, "c").go().settle().run.state, cordoned(roll)]).toEqual(["succeeded", []]);
});

test("a roll that waits for its next window ends when its time is up", () => {
  const options = { ...ROLL, stopAfterSeconds: 4 * 3600 };
  const roll = new TestRun(needing(), ["a", "b"], options, { schedule: { window } }).go(700);
  expect(done(roll, "a").go(4 * 3600).run.state).toBe("succeeded");
  expect(phases(roll)).toEqual(["a done", "b skipped"]);
});

test("the digest names what went down", () => {
  const roll = new TestRun(cluster(nodes("a", "b"), deployment("api", ["a"])), ["a", "b"], ROLL).go(60);
  expect(digestOf(roll.run)).toBe("Rolled no node. Still to do: a and b. Went down: default/api.");
});
