import { expect, test } from "vitest";
import { budget, cluster, deployment, nodes, NOW, podOf } from "@/test/builders";
import { codes, finding, preview } from "@/test/previews";
import { TestRun } from "@/test/test-run";
import { nextSteps } from "./next-steps";

const ABC = nodes("a", "b", "c");
const grace = (seconds: number) => ({ spec: { terminationGracePeriodSeconds: seconds } });
const secondsOf = ({ removed }: TestRun): number[] => removed.map(({ at }) => Math.round((at - NOW) / 1000));

test("with time enough, a deadline changes nothing about the careful pace", () => {
  const drain = new TestRun(cluster(ABC, deployment("web", ["a", "a"])), ["a"], { deadlineSeconds: 120 }).go();
  expect([drain.preview.verdict, drain.run.state, drain.lowest.get("web")]).toEqual(["safe", "succeeded", 1]);
});

test("a pod that the pace holds leaves when its grace period is all the time there is", () => {
  const state = cluster(ABC, deployment("web", ["a", "a"], { startMs: 300_000 }));
  const drain = new TestRun(state, ["a"], { deadlineSeconds: 120 }, { startMs: () => 300_000 }).go();
  expect([secondsOf(drain), drain.run.state]).toEqual([[0, 88], "succeeded"]);
  expect(codes(drain.preview)).toContain("risk outage");
  expect(codes(drain.preview)).not.toContain("risk deadline");
});

test("no budget is passed, and what it holds is lost at the deadline, which is a risk", () => {
  const state = cluster(ABC, deployment("db", ["a"]), budget("db", { maxUnavailable: 0 }));
  const drain = new TestRun(state, ["a"], { deadlineSeconds: 120 }).go();
  expect(drain.preview).toMatchObject({ verdict: "risky", pods: [{ note: expect.stringContaining("deadline") }] });
  expect(finding(drain.preview, "deadline").message).toMatch(
    /still be on a at the deadline.*budget.*down for about 5m 55s/,
  );
  expect([drain.removed, drain.run.state, Math.round(drain.seconds)]).toEqual([[], "failed", 120]);
  expect(drain.run.message).toContain("As accepted, its deadline passed");
});

test("a pod that takes longer to stop than there is time keeps its grace period, and is named", () => {
  const state = cluster(ABC, deployment("slow", ["a", "b"], grace(600)));
  expect(finding(preview(state, { deadlineSeconds: 60 }), "deadline").message).toContain("still stopping");
  const { events } = new TestRun(state, ["a"], { deadlineSeconds: 60 }).go();
  const evictions = events.flatMap((event) =>
    event.type === "requested" && event.step.action === "evict" ? event.step : [],
  );
  expect(evictions).toMatchObject([{ gracePeriodSeconds: undefined }]);
});

test("all nodes begin at once, and the slowest pod goes first", () => {
  const state = cluster(
    nodes("a", "b", "c", "d"),
    deployment("api", ["a", "c"]),
    deployment("slow", ["b", "c"], grace(90)),
  );
  const drain = new TestRun(state, ["a", "b"], { deadlineSeconds: 300 }).go();
  expect([drain.removed[0]?.pod.uid, secondsOf(drain)]).toEqual([podOf(state, "slow").uid, [0, 0]]);
});

test("a run leaves a workload alone while one with a deadline has a replica of it to move, or on its way", () => {
  const state = cluster(ABC, deployment("web", ["a", "b"]));
  const tracked = (drain: TestRun) => drain.go(1, ({ run }) => run.workloads.size > 0);
  const [planned, urgent] = [
    tracked(new TestRun(state, ["a"])),
    tracked(new TestRun(state, ["b"], { deadlineSeconds: 600 })),
  ];
  // Each has a cache of its own, which never shows what the other has done.
  const next = (drain: TestRun, other: TestRun) =>
    nextSteps(drain.cache, drain.run, drain.cluster.now, undefined, [other.run]).events.map(({ type }) => type);
  expect([next(planned, urgent), next(urgent, planned)]).toEqual([["pod-waiting"], ["requested"]]);
  planned.go(1, ({ events }) => events.at(-1)?.type === "requested");
  expect(next(urgent, planned)).toEqual(["pod-waiting"]);
});
