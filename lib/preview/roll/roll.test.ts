import { expect, test } from "vitest";
import { unacceptedOf } from "@/lib/api/acceptance";
import { approvedCommand } from "@/lib/api/report";
import { apart, budget, cluster, deployment, node, nodes, NOW, spread, statefulSet, volume } from "@/test/builders";
import { codes, finding, preview } from "@/test/previews";
import { LIVE_RULES, randomCluster } from "@/test/random-clusters/random-cluster";

const abc = nodes("a", "b", "c");
const roll = { roll: true, nodes: ["a", "b", "c"] };
const steps = ({ roll }: ReturnType<typeof preview>) => roll?.steps.map((step) => step.nodes.join());

test("a pod that waits for its node is a note while its workload serves, and a risk when it does not", () => {
  const quorum = preview(cluster(abc, deployment("quorum", ["a", "b", "c"], { spec: apart("quorum") })), roll);
  expect(codes(quorum)).toEqual(["info pending-until-return"]);
  expect(quorum.pods).toMatchObject(Array(3).fill({ outcome: "pending", untilNodeReturns: true }));
  expect(quorum.workloads).toMatchObject([{ readyNow: 3, readyLowest: 2, readyAfter: 3, pendingReplacements: 1 }]);

  const db = preview(
    cluster(abc, statefulSet("db", ["a"], { claimTemplate: "data" }), volume("data-db-0", { node: "a" })),
    roll,
  );
  expect(finding(db, "pending-until-return")).toMatchObject({
    severity: "risk",
    message: expect.stringContaining("down for all of the maintenance"),
  });
  expect(db.estimatedSeconds).toBeLessThan(20);
});

test("the order frees room before it is needed", () => {
  // Only when b's pod has gone to c is there a node for a's.
  const parts = [deployment("big", ["a"], { cpu: 3 }), deployment("small", ["b"], { cpu: 2 })];
  const state = cluster(node("a"), node("b"), node("c", { cpu: 2 }), parts);
  const planned = preview(state, { roll: true, nodes: ["a", "b"] });
  expect([planned.nodes, codes(planned)]).toEqual([
    ["b", "a"],
    ["risk outage", "risk outage"],
  ]);
  const given = preview(state, { roll: true, nodes: ["a", "b"], order: "given" });
  expect(given.nodes).toEqual(["a", "b"]);
  expect(codes(given)).toContain("risk pending-until-return");
});

test("the order spares a pod its second move", () => {
  const state = cluster(nodes("a", "b"), deployment("api", ["a"]));
  expect(preview(state, { roll: true, nodes: ["a", "b"] })).toMatchObject({
    nodes: ["b", "a"],
    roll: { movedTwice: 0 },
  });
  expect(preview(state, { roll: true, nodes: ["a", "b"], order: "given" })).toMatchObject({
    pods: [{ outcome: "moves", target: "a" }],
    workloads: [{ outageSeconds: 10 }],
    roll: { movedTwice: 1 },
  });
});

test("a blocked node comes last", () => {
  const state = cluster(abc, deployment("db", ["a"]), budget("db", { maxUnavailable: 0 }));
  const result = preview(state, roll);
  expect([result.verdict, result.nodes.at(-1)]).toEqual(["blocked", "a"]);
});

test("only nodes that are safe together are away together", () => {
  const all = ["a", "b", "c", "d"];
  const zones = all.map((name) => node(name, { zone: name < "c" ? "east" : "west" }));
  const zonal = (name: string, zone: string, on: string[]) =>
    deployment(name, on, { spec: { nodeSelector: { "topology.kubernetes.io/zone": zone } } });
  const state = cluster(zones, zonal("x", "east", ["a", "b"]), zonal("y", "west", ["c", "d"]));
  const result = preview(state, { roll: true, nodes: all, parallel: 4 });
  expect([result.verdict, result.roll?.bearableParallel]).toEqual(["safe", 2]);
  expect(steps(result)?.[0]).toBe("a,c");
  expect(steps(preview(state, { roll: true, nodes: all, parallel: 4, order: "given" }))).toEqual(["a", "b,c", "d"]);
});

test("planning reports the nodes that are done after each batch", () => {
  const reports = [];
  const onProgress = (done, total) => reports.push(`${done}/${total}`);
  preview(cluster(abc), { ...roll, parallel: 2 }, { onProgress });
  expect(reports).toEqual(["2/3", "3/3"]);
});

test("accepting a whole roll covers the preview of its batch", () => {
  const state = cluster(abc, deployment("api", ["b"]), deployment("cache", ["a", "b"], { emptyDir: "/data" }));
  const options = { roll: true, deleteEmptyDirData: true };
  const whole = preview(state, { ...options, nodes: ["a", "b", "c"] }).findings.map(({ id }) => id);
  const batch = preview(state, { ...options, nodes: ["b"] }).findings;
  expect(batch).toHaveLength(2);
  expect(unacceptedOf(batch, { accept: whole })).toEqual([]);
});

test("a slot that one step's pod may take, harmlessly there, blocks a later step", () => {
  // The one slot of node-d goes either to node-affinity, which has no other place once node-a is away, or to pod-slots.
  const state = cluster(randomCluster(9020, { also: [LIVE_RULES] }).manifests);
  const result = preview(state, { roll: true, nodes: ["node-a", "node-b"] });
  expect([result.verdict, result.findings[0]?.message]).toEqual([
    "blocked",
    expect.stringMatching(/node-affinity.*where the pods of earlier steps land/),
  ]);
});

test("the remedy for a pod that waits for its node names the zone that the pod needs", () => {
  const zonal = [node("a", { zone: "west" }), node("b", { zone: "east" }), node("c", { zone: "north" })];
  const state = cluster(zonal, deployment("web", ["a", "b", "c"], { spec: spread("web") }));
  expect(finding(preview(state, { roll: true }), "pending-until-return").remedy).toContain(
    "add a node like a in zone west",
  );
});

test("the control plane goes first, then one pool after another, and no step mixes them", () => {
  const inPool = (name: string, pool: string) => node(name, { labels: { pool } });
  const member = node("z", { labels: { "node-role.kubernetes.io/control-plane": "" } });
  const state = cluster(inPool("a", "web"), inPool("b", "batch"), inPool("c", "web"), inPool("d", "batch"), member);
  const asked = { roll: true, nodes: ["a", "b", "c", "d", "z"], parallel: 3 };
  const planned = preview(state, asked);
  expect(steps(planned)).toEqual(["z", "a,c", "b,d"]);
  expect(approvedCommand(planned)).toContain("sluice roll z a c b d --parallel 3 --keep-order");
  expect(preview(state, { ...asked, order: "given" }).nodes).toEqual(asked.nodes);
});

test.for([
  ["unreachable", { ready: "Unknown" }, "b is not Ready"],
  ["not Ready", { ready: "False" }, "b is not Ready"],
  ["being deleted", { deletedAt: NOW }, "b is being deleted"],
] as const)("a roll is not safe through an empty node that is %s, since it would pause there", ([, fault, words]) => {
  const state = cluster(abc, deployment("web", ["a", "c"]));
  state.put({ ...state.get("Node", "b")!, ...fault });
  for (const parallel of [1, 2]) {
    const through = preview(state, { ...roll, parallel });
    expect([through.verdict, codes(through)]).toEqual(["risky", ["risk node-unhealthy"]]);
    expect(finding(through, "node-unhealthy").message).toContain(words);
  }
  expect(preview(state, { roll: true, nodes: ["a", "c"] }).verdict).toBe("safe");
  expect(preview(state, { nodes: ["b"] }).verdict).toBe("safe");
  expect(preview(state, { roll: true, nodes: ["b"], allowShrink: true }).verdict).toBe("safe");
});
