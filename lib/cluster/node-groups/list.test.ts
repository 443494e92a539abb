import { describe, expect, test } from "vitest";
import { cluster, deployment, node, nodes } from "@/test/builders";
import { codes, finding, outcomes, preview } from "@/test/previews";
import { autoscaled, autoscalerStatus, nodePool, pool } from "@/test/what-ifs";
import { promisesNode } from "./answers";
import { describeGroup, nodeGroups } from "./list";

const groupsIn = (...parts: Parameters<typeof cluster>) =>
  nodeGroups(cluster(...parts)).map((group) => [describeGroup(group), group.members.map(({ name }) => name).join()]);

const asText = (
  name: string,
  size: number,
  max: number,
  scaleUp = "NoActivity",
) => `Cluster-autoscaler status at 2025-06-02 09:00:00 +0000 UTC:
Cluster-wide:
  Health:      Healthy (ready=2 unready=0 notStarted=0 longNotStarted=0 registered=2 longUnregistered=0)
  ScaleUp:     NoActivity (ready=2 registered=2)

NodeGroups:
  Name:        ${name}
  Health:      Healthy (ready=${size} unready=0 registered=${size} cloudProviderTarget=${size} (minSize=1, maxSize=${max}))
               LastProbeTime:      2025-06-02 09:00:00 +0000 UTC
  ScaleUp:     ${scaleUp} (ready=${size} cloudProviderTarget=${size})
`;

const asYaml = (name: string, size: number, max: number, scaleUp = "NoActivity") => `time: 2025-06-02 09:00:00 +0000 UTC
autoscalerStatus: Running
clusterWide:
  health: {status: Healthy}
nodeGroups:
- name: ${name}
  health: {status: Healthy, cloudProviderTarget: ${size}, minSize: 1, maxSize: ${max}}
  scaleUp: {status: ${scaleUp}}
`;

/** Each node is full. */
const web = deployment("web", ["a", "b"], { cpu: 3 });

describe.each([
  ["text", asText],
  ["YAML", asYaml],
])("cluster-autoscaler's status as %s", (_, status) => {
  test.each([
    [5, "NoActivity", "Group web has 2 of at most 5 nodes.", "moves"],
    [2, "NoActivity", "Group web is at its maximum of 2.", "pending"],
    [5, "Backoff", "Group web is backing off after it failed to grow.", "pending"],
  ])("with a maximum of %i and %s", (max, scaleUp, words, outcome) => {
    const result = preview(cluster(pool("web", ["a", "b"]), web, autoscalerStatus(status("web", 2, max, scaleUp))));
    expect([outcomes(result), result.findings[0]?.message]).toEqual([[outcome], expect.stringContaining(words)]);
  });
});

test.each([
  ["EKS", "eks-web-2c1f9d3b-a8e2", "ip-10-0-0-1"],
  [
    "GKE",
    "https://www.googleapis.com/compute/v1/projects/p/zones/east/instanceGroups/gke-prod-x-1a2b-grp",
    "gke-prod-x-1a2b-7xk2",
  ],
  ["AKS", "aks-x-12345678-vmss", "aks-x-12345678-vmss000002"],
  ["Cluster API", "MachineSet/machines/workers-east", "workers-east-9fj2k"],
])("a group's nodes are found by the name that %s gives it", (_, group, member) => {
  const groups = groupsIn(pool("web", [member]), pool("data", ["other"]), autoscalerStatus(asYaml(group, 1, 3)));
  expect(groups).toEqual([[expect.stringContaining("has 1 of at most 3 nodes"), member]]);
});

test("an empty group does not pass for the pool whose name it holds", () => {
  const status = `${asYaml("eks-web-1ac7", 2, 2)}- name: eks-web-spot-9ec4\n  health: {cloudProviderTarget: 0, maxSize: 9}`;
  expect(outcomes(preview(cluster(pool("web", ["a", "b"]), web, autoscalerStatus(status))))).toEqual(["pending"]);
});

test.each([asText, asYaml])("a status that was last written before the nodes joined promises none", (status) => {
  const old = autoscalerStatus(status("web", 2, 5).replaceAll("2025-06-02", "2024-02-03"));
  expect(finding(preview(cluster(pool("web", ["a", "b"]), web, old)), "stranded").message).toContain("stopped writing");
});

test("nor does one that is old by a live cluster's clock", () => {
  const state = cluster(pool("web", ["a", "b"]), web, autoscalerStatus(asYaml("web", 2, 5)));
  expect(outcomes(preview(state))).not.toContain("pending");
  state.currentAt = Date.parse("2025-06-04");
  expect(finding(preview(state), "stranded").message).toContain("stopped writing");
});

test.each([
  ["karpenter", false],
  ["eks-auto-mode/compute", false],
  ["default-scheduler", undefined],
])("FailedScheduling from %s", (source, promise) => {
  expect(promisesNode({ reason: "FailedScheduling", source })).toBe(promise);
});

describe("Fargate", () => {
  const [key, value] = ["eks.amazonaws.com/compute-type", "fargate"];
  const own = ["a", "b"].map((name) =>
    node(name, { pods: 1, labels: { [key]: value }, taints: [{ key, value, effect: "NoSchedule" }] }),
  );
  const spec = { schedulerName: "fargate-scheduler" };

  test("gives a replacement a node of its own, though another has room", () => {
    const { verdict, pods } = preview(cluster(own, node("c"), deployment("web", ["a", "b"], { spec })));
    expect([verdict, pods]).toMatchObject(["safe", [{ outcome: "moves", newNode: true }]]);
  });

  test("lets an only replica surge", () => {
    const state = cluster(own, deployment("web", ["a"], { spec }));
    expect([preview(state).verdict, preview(state, { surge: true }).verdict]).toEqual(["risky", "safe"]);
  });

  test("makes no node for another pod", () => {
    expect(outcomes(preview(cluster(own, node("c"), deployment("web", ["c"])), { nodes: ["c"] }))).toEqual(["pending"]);
  });
});

describe("an autoscaler whose limits are not known", () => {
  test.each([
    ["its status cannot be read", autoscalerStatus("{{")],
    ["its group's name matches no node", autoscalerStatus(asYaml("asg-77", 2, 5))],
    ["it only runs", deployment("cluster-autoscaler", ["b"])],
  ])("is a risk where %s", (_, sign) => {
    const result = preview(cluster(nodes("a", "b"), web, sign));
    expect([outcomes(result), codes(result)[0]]).toEqual([["pending"], "risk needs-new-node"]);
    expect(result.findings[0]?.message).toContain("limits are not known");
  });

  test("names the right that is missing", () => {
    const state = cluster(pool("web", ["a", "b"], { labels: { "karpenter.sh/nodepool": "web" } }), web);
    state.gaps.set("NodePool", "forbidden");
    expect(finding(preview(state), "needs-new-node").message).toContain("may not list Karpenter's NodePools");
  });

  test("is not inferred from the shields that a roll has set", () => {
    const shield = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
    const note = JSON.stringify({ by: "ops", at: "2025-06-02T09:00:00Z", run: "1", restore: { [shield]: null } });
    expect(groupsIn(node("a", { annotations: { [shield]: "true", "sluice/cordon": note } }))).toEqual([]);
    expect(groupsIn(node("a", { annotations: { [shield]: "true" } }))).toHaveLength(1);
  });

  test("is said to have no known maximum when --autoscaled gives none", () => {
    const result = preview(autoscaled(cluster(pool("web", ["a", "b"]), web), "web"));
    expect(finding(result, "new-node").message).toContain("has a maximum that is not known");
  });
});

describe("a Karpenter NodePool", () => {
  const members = pool("web", ["a", "b"], {
    labels: { "karpenter.sh/nodepool": "web", "kubernetes.io/arch": "amd64" },
  });
  const requiring = (arch: string) => ({
    template: { spec: { requirements: [{ key: "kubernetes.io/arch", operator: "In", values: [arch] }] } },
  });

  test.each([
    ["grows without limits", {}, {}, "moves"],
    ["grows up to its limit", { limits: { cpu: "12" } }, {}, "moves"],
    ["does not pass its limit", { limits: { cpu: "11" } }, {}, "pending"],
    ["counts capacity against its limit", { limits: { cpu: "12" } }, { resources: { cpu: "9" } }, "pending"],
    ["taints its new nodes", { template: { spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] } } }, {}, "pending"],
    ["makes no node that its requirements rule out", requiring("arm64"), {}, "pending"],
    ["does not grow with a fixed number of replicas", { replicas: 2 }, {}, "pending"],
    ["does not grow while it is not Ready", {}, { conditions: [{ type: "Ready", status: "False" }] }, "pending"],
  ])("%s", (_, spec, status, outcome) => {
    expect(outcomes(preview(cluster(members, web, nodePool("web", spec, status))))).toEqual([outcome]);
  });

  const allowing = (key: string, ...values: string[]) => ({
    template: { spec: { requirements: [{ key, operator: "In", values }] } },
  });
  const CAPACITY = "karpenter.sh/capacity-type";

  test.each([
    ["team", {}, "pending"],
    ["team", { template: { metadata: { labels: { team: "wanted" } } } }, "moves"],
    ["team", allowing("team", "other", "wanted"), "moves"],
    [CAPACITY, allowing(CAPACITY, "spot"), "pending"],
  ])("gives a new node only the labels that it names: %s under %j", (key, spec, outcome) => {
    const labelled = pool("web", ["a", "b"], { labels: { "karpenter.sh/nodepool": "web", [key]: "wanted" } });
    const tied = deployment("web", ["a", "b"], { cpu: 3, spec: { nodeSelector: { [key]: "wanted" } } });
    expect(outcomes(preview(cluster(labelled, tied, nodePool("web", spec))))).toEqual([outcome]);
  });

  test("that has only spot nodes now launches an on-demand one, if it allows both", () => {
    const fixed = pool("system", ["a", "b"], { labels: { [CAPACITY]: "on-demand" } });
    const spot = node("c", { labels: { "karpenter.sh/nodepool": "web", [CAPACITY]: "spot" } });
    const tied = deployment("web", ["a", "b"], { cpu: 3, spec: { nodeSelector: { [CAPACITY]: "on-demand" } } });
    const verdict = (...types: string[]) =>
      preview(cluster(fixed, spot, tied, nodePool("web", allowing(CAPACITY, ...types)))).verdict;
    expect([verdict("spot", "on-demand"), verdict("spot")]).toEqual(["safe", "risky"]);
  });

  test("without a node makes machines like the cluster's others, with none of their pool's labels", () => {
    const others = pool("system", ["a", "b"], { labels: { "kubernetes.io/arch": "amd64" } });
    const tied = deployment("web", ["a", "b"], { cpu: 3, spec: { nodeSelector: { pool: "system" } } });
    const fateOf = (...parts: Parameters<typeof cluster>) => outcomes(preview(cluster(others, ...parts))).join();
    expect(fateOf(web, nodePool("new", requiring("amd64")))).toBe("moves");
    expect(fateOf(web, nodePool("new", requiring("arm64")))).toBe("pending");
    expect(fateOf(tied, nodePool("new", requiring("amd64")))).toBe("pending");
  });
});
