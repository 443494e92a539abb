import { describe, expect, test } from "vitest";
import { previewSchema } from "@/lib/api/preview";
import { ClusterState } from "@/lib/cluster/state";
import { budget, cluster, daemonSet, deployment, node, nodes, pod, statefulSet, volume } from "@/test/builders";
import { check, codes, outcomes, preview } from "@/test/previews";
import { randomCluster } from "@/test/random-clusters/random-cluster";

describe("a preview", () => {
  const web = deployment("web", ["a", "a", "b"], { cpu: 1, labels: { team: "storefront" } });
  const state = cluster(nodes("a", "b"), web, budget("web", { maxUnavailable: 1 }), daemonSet("agent"));

  test("tells loads, budgets, owners and time", () => {
    const result = previewSchema.parse(preview(state, {}, { ownerLabel: "team" }));
    expect(result.loads).toMatchObject([
      { node: "a", drained: true, before: { cpu: 2100, pods: 3 }, after: { cpu: 100, pods: 1 } },
      { node: "b", drained: false, before: { cpu: 1100, pods: 2 }, after: { cpu: 3100, pods: 4 } },
    ]);
    expect(result.workloads).toMatchObject([
      {
        contact: "storefront",
        readyLowest: 2,
        pendingReplacements: 0,
        budgets: [{ rule: "maxUnavailable 1", allowed: 1 }],
      },
    ]);
    // Two starts of five seconds, one after the other.
    expect(result.estimatedSeconds).toBe(10);
  });

  test("changes nothing, and does not depend on the order in which objects arrived", () => {
    const pods = state.all("Pod");
    const reversed = new ClusterState();
    for (const kind of [
      "Pod",
      "Node",
      "ReplicaSet",
      "Deployment",
      "DaemonSet",
      "PodDisruptionBudget",
      "Namespace",
    ] as const)
      for (const object of state.all(kind).toReversed()) reversed.put(object);
    expect(preview(reversed)).toEqual(preview(state));
    expect(state.all("Pod")).toBe(pods);
  });

  test("leaves the pods that are not selected", () => {
    expect(outcomes(preview(state, { podSelector: "app=other" }))).toEqual(["stays", "stays", "stays"]);
  });

  test("refuses a node that does not exist", () => {
    expect(() => preview(state, { nodes: ["z"] })).toThrow("no node called z");
  });

  test("goes ahead on a node that another run has claimed", () => {
    const annotations = { "sluice/cordon": JSON.stringify({ by: "admin", at: "", run: "other" }) };
    expect(outcomes(preview(cluster(node("a", { annotations, unschedulable: true }), node("b"), web)))).toEqual([
      "moves",
      "moves",
    ]);
  });
});

describe("a check", () => {
  const abc = nodes("a", "b", "c");

  test.each([
    ["safe", deployment("web", ["a", "b"])],
    ["strands db-0", [statefulSet("db", ["a"], { claimTemplate: "data" }), volume("data-db-0", { node: "a" })]],
    ["3 workloads go down", ["x", "y", "z"].map((name) => deployment(name, ["a"]))],
    ["blocked by budget web", [deployment("web", ["a", "b"]), budget("web", { maxUnavailable: 0 })]],
    ["loses debug", pod("debug", "a")],
  ])("says: %s", (headline, parts) => expect(check(cluster(abc, parts), "a").headline).toBe(headline));

  test("takes the option that scratch space needs as given", () => {
    expect(check(cluster(abc, deployment("web", ["a", "b"], { emptyDir: "/tmp" })), "a").verdict).toBe("safe");
  });

  test("finds what only the loss of several nodes shows", () => {
    const state = cluster(abc, deployment("big", ["a", "b", "c"], { cpu: "1500m" }));
    expect([codes(check(state, "a")), codes(check(state, "a", "b"))]).toEqual([[], ["risk stranded"]]);
  });

  test("follows a cluster that changes", () => {
    const spare = nodes(..."bcdefghijk");
    const state = cluster(node("a"), spare, deployment("web", ["a", "b"]));
    expect(check(state, "a").verdict).toBe("safe");
    for (const frozen of cluster(budget("web", { minAvailable: 2 })).all("PodDisruptionBudget")) state.put(frozen);
    expect(check(state, "a").verdict).toBe("blocked");
  });

  test.each(Array.from({ length: 40 }, (_, seed) => seed))(
    "agrees with the preview of roomy random cluster %i",
    (seed) => {
      const { manifests, drain } = randomCluster(seed);
      const state = cluster(manifests, nodes(...Array.from({ length: 20 }, (_, index) => `spare-${index}`)));
      const full = preview(state, { nodes: drain.slice(0, 1), force: true, deleteEmptyDirData: true });
      const alarms = full.findings.filter(({ severity }) => severity !== "info");
      expect(check(state, ...full.nodes).findings.map(({ id }) => id)).toEqual(alarms.map(({ id }) => id));
    },
  );
});
