import { describe, expect, test } from "vitest";
import {
  cluster,
  deployment,
  job,
  node,
  nodes,
  pod,
  priorityClass,
  service,
  statefulSet,
  volume,
  webhook,
} from "@/test/builders";
import { codes, finding, outcomes, preview } from "@/test/previews";

const ab = nodes("a", "b");

describe("an outage", () => {
  const only = cluster(ab, deployment("api", ["a"]), service("api"));

  test("of an only replica is estimated from how long it took to start, and offers surge", () => {
    const result = preview(only);
    expect(codes(result)).toEqual(["risk outage", "info service-without-endpoints"]);
    expect(finding(result, "outage")).toMatchObject({ option: "surge", acceptable: true });
    expect(result.workloads).toMatchObject([{ readyLowest: 0, readyAfter: 1, outageSeconds: 5, surge: "possible" }]);
  });

  test("is avoided by surge", () => {
    const result = preview(only, { surge: true });
    expect(result).toMatchObject({ verdict: "safe", pods: [{ outcome: "moves", target: "b", surge: true }] });
    expect(result.workloads).toMatchObject([{ readyLowest: 1, outageSeconds: 0, surge: "used" }]);
  });

  test("says why surge cannot help", () => {
    const recreated = deployment("api", ["a"], { patch: { spec: { strategy: { type: "Recreate" } } } });
    const result = preview(cluster(ab, recreated), { surge: true });
    expect(result.pods).toMatchObject([{ surge: false }]);
    expect(finding(result, "outage").message).toContain("its strategy is Recreate");
  });

  test("of replicas on one node comes only at the fast pace", () => {
    const state = cluster(ab, deployment("api", ["a", "a", "a"]));
    expect(preview(state).verdict).toBe("safe");
    expect(finding(preview(state, { pace: "fast" }), "outage").remedy).toContain("--pace careful");
  });

  test("across nodes is found even if it needs pods to stop sooner than estimated", () => {
    const slowToStop = deployment("api", ["a", "b"], { spec: { terminationGracePeriodSeconds: 120 } });
    const result = preview(cluster(nodes("a", "b", "c"), slowToStop), { nodes: ["a", "b"], pace: "fast" });
    expect(finding(result, "outage").message).toContain("tight fit");
    expect(result.workloads).toMatchObject([{ readyLowest: 0 }]);
  });
});

test("a replacement on an unreachable node leaves its workload short", () => {
  const anywhere = {
    tolerations: ["unreachable", "not-ready"].map((key) => ({ key: `node.kubernetes.io/${key}`, operator: "Exists" })),
  };
  const state = cluster(node("a"), node("b", { dead: true }), deployment("api", ["a"], { spec: anywhere }));
  expect(finding(preview(state), "fewer-replicas").message).toMatch(/unreachable.*no Ready replica/);
});

describe("an emptyDir", () => {
  const severityOf = (options: Parameters<typeof deployment>[2]) =>
    codes(preview(cluster(ab, deployment("web", ["a", "b"], options)), { deleteEmptyDirData: true }));

  test.each(["/tmp", "/var/tmp/work", "/var/cache/nginx", "/home/app/.cache", "/run/sockets", "/var/run", "/dev/shm"])(
    "at %s is scratch space",
    (emptyDir) => expect(severityOf({ emptyDir })).toEqual(["info scratch-cleared"]),
  );

  test.each(["/data", "/var/lib/mysql", "/templates", "/srv/runner", "/tmpfiles"])("at %s holds data", (emptyDir) =>
    expect(severityOf({ emptyDir })).toEqual(["risk data-lost"]),
  );

  test("in memory is scratch space, and one that is mounted nowhere goes by its name", () => {
    const volumes = (emptyDir: object, name = "dir") => ({ spec: { volumes: [{ name, emptyDir }] } });
    expect(severityOf(volumes({ medium: "Memory" }))).toEqual(["info scratch-cleared"]);
    expect(severityOf(volumes({}))).toEqual(["risk data-lost"]);
    expect(severityOf(volumes({}, "server-tmp"))).toEqual(["info scratch-cleared"]);
  });
});

describe("a Job", () => {
  test("with retries loses its work, and the run is told to expect its delay", () => {
    const result = preview(cluster(ab, job("export", ["a"])));
    expect([outcomes(result), codes(result)]).toEqual([["moves"], ["risk job-interrupted"]]);
    expect(result.workloads).toMatchObject([{ pendingReplacements: 1 }]);
  });

  test("without retries fails", () => {
    const result = preview(cluster(ab, job("migrate", ["a"], { backoffLimit: 0 })));
    expect([outcomes(result), codes(result)]).toEqual([["gone"], ["risk job-fails"]]);
  });

  test("that has finished is simply gone", () => {
    const result = preview(cluster(ab, job("export", ["a"], { phase: "Succeeded", emptyDir: "/data" })));
    expect(result).toMatchObject({ verdict: "safe", pods: [{ outcome: "gone" }], findings: [], workloads: [] });
  });
});

test("a template that names its node brings the pod back", () => {
  const result = preview(cluster(ab, deployment("pinned", ["a", "a"], { spec: { nodeName: "a" } })));
  expect(outcomes(result)).toEqual(["returns", "returns"]);
  expect(finding(result, "returns").remedy).toContain("nodeName");
});

test("a preempted bystander is named, with what it costs", () => {
  const vital = deployment("vital", ["a"], { cpu: 3, spec: { priorityClassName: "high" } });
  const result = preview(
    cluster(node("a"), node("b"), priorityClass("high", 1000), vital, deployment("batch", ["b"], { cpu: 3 })),
  );
  expect(finding(result, "preemption")).toMatchObject({
    workloads: [{ name: "batch" }],
    message: expect.stringContaining("default/batch is left with no Ready replica"),
  });
  expect(result.workloads.map(({ workload, readyAfter }) => [workload.name, readyAfter])).toEqual([
    ["vital", 1],
    ["batch", 0],
  ]);
});

test("a webhook's last backend is a risk only if it fails closed", () => {
  const state = (failurePolicy: string) =>
    cluster(ab, deployment("policy", ["a"]), service("policy"), webhook("policy", ["configmaps"], { failurePolicy }));
  expect(codes(preview(state("Fail")))).toContain("risk webhook-down");
  expect(codes(preview(state("Ignore")))).not.toContain("risk webhook-down");
});

test.each([
  [{ "karpenter.sh/do-not-disrupt": "true" }, "risky"],
  [{ "cluster-autoscaler.kubernetes.io/safe-to-evict": "false" }, "risky"],
  [{ "cluster-autoscaler.kubernetes.io/safe-to-evict": "true" }, "safe"],
])("a pod annotated %o is %s", (annotations, verdict) => {
  expect(preview(cluster(ab, deployment("web", ["a", "b"], { annotations }))).verdict).toBe(verdict);
});

test("Sluice's own pod is a note, or a risk if its volume holds it to the node", () => {
  const state = (place: { node?: string }) =>
    cluster(ab, statefulSet("sluice", ["a"], { claimTemplate: "data" }), volume("data-sluice-0", place));
  const config = { ownPod: "default/sluice-0" };
  expect(codes(preview(state({}), {}, config))).toContain("info own-pod");
  expect(finding(preview(state({ node: "a" }), {}, config), "own-pod-stranded").message).toContain("Its volume");
});

test("a control-plane node is a note", () => {
  const labels = { "node-role.kubernetes.io/control-plane": "" };
  const mirror = pod("etcd", "a", { annotations: { "kubernetes.io/config.mirror": "1" } });
  const result = preview(cluster(node("a", { labels }), node("b", { labels }), mirror));
  expect([outcomes(result), codes(result)]).toEqual([["stays"], ["info control-plane"]]);
});

test("time limits that look too short are notes, and decide no outcome", () => {
  const result = preview(cluster(ab, deployment("web", ["a", "a", "a"])), {
    timeoutSeconds: 2,
    recoveryTimeoutSeconds: 1,
  });
  expect(outcomes(result)).toEqual(["moves", "moves", "moves"]);
  expect(codes(result)).toEqual(["info time-limit", "info time-limit"]);
});
