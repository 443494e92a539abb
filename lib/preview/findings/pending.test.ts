import { expect, test } from "vitest";
import { apart, cluster, deployment, node, nodes, quota, statefulSet, volume } from "@/test/builders";
import { codes, finding, preview } from "@/test/previews";

const ab = nodes("a", "b");
const autoscaler = deployment("cluster-autoscaler", ["b"], { cpu: 0 });
const local = [statefulSet("db", ["a"], { claimTemplate: "data" }), volume("data-db-0", { node: "a" })];

test("a pod without room is told how much is lacking, and where", () => {
  const state = cluster(node("a"), node("b", { zone: "east" }), deployment("big", ["a", "b"], { cpu: "2106m" }));
  const result = preview(state);
  expect(result.findings).toMatchObject([
    {
      code: "stranded",
      severity: "risk",
      message: expect.stringMatching(/cordoned \(1 node\), too little cpu \(1 node\).*ends with 1 of its 2 Ready/),
      remedy: expect.stringContaining("212m more CPU on b in zone east"),
    },
  ]);
  expect(result.workloads).toMatchObject([{ readyNow: 2, readyLowest: 1, readyAfter: 1, pendingReplacements: 1 }]);
});

test("with an autoscaler, a lack of room needs a new node, but a local volume is still stranded", () => {
  expect(codes(preview(cluster(ab, autoscaler, deployment("big", ["a", "b"], { cpu: 3 }))))).toEqual([
    "risk needs-new-node",
  ]);
  const result = preview(cluster(ab, autoscaler, local));
  expect(finding(result, "stranded")).toMatchObject({
    title: "default/db-0 will stay Pending.",
    remedy: expect.stringContaining("would not help"),
  });
  expect(result.workloads).toMatchObject([{ readyAfter: 0, outageSeconds: null }]);
});

test("a workload that was down already is no risk, even if it finds no node", () => {
  const state = cluster(ab, deployment("broken", ["a", "b"], { neverReady: true, spec: apart("broken") }));
  expect(preview(state)).toMatchObject({
    verdict: "safe",
    pods: [{ outcome: "pending" }],
    findings: [{ severity: "info" }],
  });
});

test("a quota comes with the patch that makes room", () => {
  const state = cluster(ab, deployment("web", ["a", "b", "b"]), quota("team", { "requests.cpu": "200m" }));
  expect(finding(preview(state), "not-recreated").command).toContain(`'{"spec":{"hard":{"requests.cpu":"300m"}}}'`);
});

test("an ordered set names the member that it waits for", () => {
  const state = cluster(ab, statefulSet("db", ["b", "a"], { unready: [0] }));
  expect(finding(preview(state), "not-recreated").remedy).toBe("Get default/db-0 to Ready first.");
});

test("an outcome that depends on the order is reported at its worst, as a tight fit", () => {
  // By name the large pod comes first, and all fit. If a small one takes its node first, it does not.
  const room = [node("a"), node("b", { cpu: "2100m" }), node("c", { cpu: "1200m" }), node("d", { cpu: 3 })];
  const state = cluster(room, deployment("large", ["a", "d"], { cpu: 2 }), deployment("small", ["a", "d"], { cpu: 1 }));
  const result = preview(state);
  expect(result.pods).toMatchObject([
    { outcome: "pending", note: expect.stringContaining("tight fit") },
    { outcome: "moves" },
  ]);
  expect(finding(result, "stranded").message).toContain("tight fit");
});

test("an id outlasts other numbers, pods and nodes, but not a graver harm", () => {
  const idOf = (on: string[], cpu: string, drained: string) =>
    finding(preview(cluster(node("a"), node("b"), deployment("big", on, { cpu })), { nodes: [drained] }), "stranded")
      .id;
  expect(idOf(["a", "b"], "2500m", "a")).toBe(idOf(["a", "b"], "3", "b"));
  const alone = cluster(node("a"), node("b", { cpu: 1 }), deployment("big", ["a"], { cpu: 3 }));
  expect(finding(preview(alone), "stranded").id).not.toBe(idOf(["a", "b"], "3", "a"));
});
