import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { OptionsInput } from "@/lib/api/options";
import { noteOf } from "@/lib/cluster/cordon-note";
import { isDaemon, podsOn } from "@/lib/cluster/pods";
import { budget, cluster, daemonSet, deployment, node, nodes, statefulSet } from "@/test/builders";
import { previewOf, TestRun, type Fault } from "@/test/test-run";
import { actOn } from "./nodes/actions";
import { restartedAtOf } from "./surge/surge";

const state = cluster(
  nodes("a", "c", "d"),
  node("b", { unschedulable: true }),
  deployment("pair", ["a", "a"]),
  deployment("guarded", ["a", "a", "b", "c"]),
  budget("guarded", { maxUnavailable: 1 }),
  statefulSet("db", ["a", "b", "c"], { parallel: true }),
  deployment("single", ["a"]),
  deployment("bystander", ["d"]),
  daemonSet("agent"),
);
const REPLICAS = { pair: 2, guarded: 4, db: 3, single: 1, bystander: 1 };
const FAULTS: Fault[] = ["lose-request", "lose-reply", "throttle"];

const storm = fc.record({
  seed: fc.nat(),
  dice: fc.infiniteStream(fc.noBias(fc.nat(999))),
  faultsPerThousand: fc.constantFrom(0, 100, 300),
  longestLagMs: fc.constantFrom(5, 300, 1500),
  blows: fc.array(fc.tuple(fc.noBias(fc.nat(6000)), fc.constantFrom("crash", "crash", "pause", "cancel")), {
    maxLength: 3,
  }),
});

function weather(options: OptionsInput, preview, { seed, dice, faultsPerThousand, longestLagMs, blows }): TestRun {
  const roll = (sides: number): number => Math.floor((dice.next().value * sides) / 1000);
  const drain = new TestRun(state, ["a", "b"], options, {
    preview,
    seed,
    startMs: () => 200 + roll(4000),
    lagMs: () => roll(longestLagMs),
    latencyMs: () => 1 + roll(200),
    fault: () => (roll(1000) < faultsPerThousand ? FAULTS[roll(3)] : undefined),
  });
  const go = (seconds: number): void => {
    const due = () => [...drain.run.nodes.values()].find(({ phase }) => phase === "maintenance" && !drain.run.ending);
    while (drain.go(seconds, due) && due()) drain.record(...actOn(due()!, "done", "operator"));
  };
  for (const [afterMs, blow] of blows) {
    go(afterMs / 1000);
    if (drain.run.endedAt !== undefined) break;
    if (blow === "crash") drain.crash();
    else if (drain.run.ending) continue;
    else if (blow === "cancel") drain.record({ type: "ending", state: "cancelled", message: "Cancelled." });
    else drain.record({ type: "paused", message: "Paused." }).go(2).record({ type: "resumed", by: "operator" });
  }
  go(3600);
  return drain;
}

function expectTrueEnd(drain: TestRun, { pace, surge, roll }: OptionsInput): void {
  const { run, truth } = drain;
  expect(run.state, run.message).toMatch(/succeeded|cancelled/);
  if (run.state === "succeeded") {
    if (!roll) expect(["a", "b"].flatMap((name) => podsOn(truth, name).filter((pod) => !isDaemon(pod)))).toEqual([]);
    if (pace !== "fast")
      expect(Object.keys(REPLICAS).map((app) => drain.serving(app))).toEqual(Object.values(REPLICAS));
  }
  drain.settle();
  expect(truth.all("Node").flatMap((each) => noteOf(each)?.run ?? [])).toEqual([]);
  expect(truth.get("Node", "a")!.unschedulable).toBe(run.state === "succeeded" && !roll);
  expect(truth.get("Node", "b")!.unschedulable).toBe(true);

  expect(drain.lowest.get("guarded")).toBeGreaterThanOrEqual(3);
  if (pace !== "fast") expect([drain.lowest.get("pair") > 0, drain.lowest.get("db") >= 2]).toEqual([true, true]);
  if (surge) expect(drain.lowest.get("single")).toBe(1);
  const untouched = drain.removed.every(({ pod }) => pod.labels.app !== "single" || !run.pods.has(pod.uid));
  if (untouched) expect(restartedAtOf(truth.get("Deployment", "default/single"))).toBeUndefined();
  // Undoing a surge removes the pod that the surge made.
  const strays = drain.removed.filter(({ pod }) => !run.pods.has(pod.uid) && !(surge && pod.labels.app === "single"));
  expect(strays).toEqual([]);
}

describe.each<[string, OptionsInput, number]>([
  ["a careful drain", {}, 600],
  ["a careful drain of both nodes at once, with surge", { surge: true, parallel: 2 }, 800],
  ["a fast drain", { pace: "fast" }, 400],
  ["a roll with surge", { roll: true, surge: true }, 200],
])("%s", (_, options, numRuns) => {
  test("ends in a true state under lost messages, a lagging cache, crashes, pauses and cancellation", () => {
    const preview = previewOf(state, ["a", "b"], options);
    fc.assert(
      fc.property(storm, (conditions) => expectTrueEnd(weather(options, preview, conditions), options)),
      { seed: 1, numRuns, endOnFailure: true },
    );
  }, 300_000);
});
