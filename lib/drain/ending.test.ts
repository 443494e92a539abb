import { expect, test } from "vitest";
import { podsOn, podWith } from "@/lib/cluster/pods";
import { cluster, deployment, node, nodes } from "@/test/builders";
import { previewOf, TestRun } from "@/test/test-run";

test("a workload that had no Ready replica and ends Pending has not recovered", () => {
  const { run } = new TestRun(cluster(node("a"), deployment("web", ["a"], { crashLoop: true })), ["a"]).go();
  expect([run.recoveredAt, run.message]).toEqual([undefined, expect.stringContaining("without a Ready replica")]);
});

test("a workload is held to what it had when the drain was accepted", () => {
  const state = cluster(nodes("a", "b"), deployment("web", ["a"]));
  const preview = previewOf(state, ["a"], {});
  state.put(podWith(podsOn(state, "a")[0], { ready: false }));
  const { run } = new TestRun(state, ["a"], {}, { preview }).go();
  expect([run.state, run.recoveredAt]).toEqual(["degraded", undefined]);
  expect([...run.workloads.values()]).toMatchObject([{ readyBefore: 1, outages: [{}] }]);
});

test("a bystander that a replacement preempts is part of the record, and of the ending", () => {
  const state = cluster(
    ["a", "b"].map((name) => node(name, { cpu: "2" })),
    deployment("important", ["a"], { cpu: "1500m", spec: { priority: 1000 } }),
    deployment("bystander", ["b"], { cpu: "1500m" }),
  );
  const { run } = new TestRun(state, ["a"]).go(60);
  expect([run.state, run.recoveredAt, run.message]).toEqual([
    "degraded",
    undefined,
    expect.stringContaining("bystander has 0 of 1 Ready"),
  ]);
  expect([...run.workloads.values()].find(({ workload }) => workload.name === "bystander")!.outages).toHaveLength(1);
});
