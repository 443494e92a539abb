import { expect, test } from "vitest";
import type { RunPatch, RunPod, RunView, RunWorkload } from "@/lib/api/runs";
import { applyRunPatch } from "./apply-patch";
import { lanesOf, reachOf } from "./lanes";
import { cordonsAfterCancel, effectOfResuming, staysCordoned } from "./run-phrases";

const workload = { uid: "web" };

function spansOf(pod: Partial<RunPod>, outages: RunWorkload["outages"] = []) {
  const run = {
    options: {},
    nodes: [{ name: "a" }],
    pods: [{ node: "a", workload, ...pod }],
    workloads: [{ workload, outages }],
  };
  return lanesOf(run as RunView)[0]?.spans.map(({ stage, from, to }) => [stage, from, to]);
}

test("a lane runs from the eviction to the replacement being Ready, with the outage that it overlaps", () => {
  const pod = { evictedAt: 10, goneAt: 20, replacement: { name: "next", scheduledAt: 25, readyAt: 40 } };
  expect(spansOf(pod, [{ from: 10, to: 40 }, { from: 90 }])).toEqual([
    ["stopping", 10, 20],
    ["unplaced", 20, 25],
    ["starting", 25, 40],
    ["outage", 10, 40],
  ]);
});

test("a surged replacement starts before its pod stops, and is never pending", () => {
  expect(spansOf({ evictedAt: 30, goneAt: 35, replacement: { name: "next", scheduledAt: 5, readyAt: 30 } })).toEqual([
    ["stopping", 30, 35],
    ["starting", 5, 30],
  ]);
});

test("only a pod that is to be replaced waits for a place", () => {
  expect(spansOf({ evictedAt: 1, goneAt: 2 })).toEqual([["stopping", 1, 2]]);
  expect(spansOf({ evictedAt: 1, goneAt: 2, replacement: { name: "next" } })).toContainEqual([
    "unplaced",
    2,
    undefined,
  ]);
});

test("the maintenance between a roll's nodes does not stretch the timeline", () => {
  const run = {
    options: { roll: true },
    nodes: [
      { name: "a", startedAt: 0 },
      { name: "b", startedAt: 9000 },
    ],
    pods: [
      { node: "a", workload, evictedAt: 1, goneAt: 20 },
      { node: "b", workload, evictedAt: 9001 },
    ],
    workloads: [],
  };
  expect(reachOf(lanesOf(run as unknown as RunView), 9030)).toBe(30);
});

test("a patch replaces the pods that it carries and keeps the rest", () => {
  const patch = (reset: boolean, pods: object[]) => ({ reset, pods, workloads: [] }) as unknown as RunPatch;
  const first = applyRunPatch(undefined, patch(true, [{ uid: "1", wait: {} }, { uid: "2" }]));
  const next = applyRunPatch(first, patch(false, [{ uid: "1", status: "gone" }]));
  expect(next.pods).toEqual([{ uid: "1", status: "gone" }, { uid: "2" }]);
});

test("pausing keeps every cordon, and cancelling only those from before the run", () => {
  const run = {
    nodes: [
      { name: "a", cordoned: true, wasCordoned: false },
      { name: "b", cordoned: true, wasCordoned: true },
      { name: "c", cordoned: false, wasCordoned: false },
    ],
  } as RunView;
  expect(staysCordoned(run)).toBe("a and b stay cordoned.");
  expect(cordonsAfterCancel(run)).toBe("a will be uncordoned. b stays cordoned, as before this run.");
});

test("a node that is kept cordoned is not said to have been so before the run", () => {
  const run = { nodes: [{ name: "a", cordoned: true, wasCordoned: false }] } as RunView;
  expect(cordonsAfterCancel(run, ["a"])).toBe("a stays cordoned.");
});

test.each([
  [{ phase: "failed", cordoned: true, actions: ["retry"] }, /^It retries a, which failed\..* a stays cordoned\.$/],
  [{ phase: "draining", uncordonedByOther: true }, /It cordons a again, which someone has uncordoned\.$/],
  [{ phase: "maintenance", uncordonedByOther: true }, /It cordons a again.* It drains a again\.$/],
  [{ phase: "draining", cordoned: true }, /^It goes on where it stopped\. a stays cordoned\.$/],
])("resuming says what it does with a node that is %o", (node, words) => {
  const run = { options: { roll: true }, nodes: [{ name: "a", claimed: true, actions: [], ...node }] };
  expect(effectOfResuming(run as unknown as RunView)).toMatch(words);
});
