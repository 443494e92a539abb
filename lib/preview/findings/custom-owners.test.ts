import { describe, expect, test } from "vitest";
import type { Json, Part } from "@/lib/sample/manifest";
import { cluster, job, nodes, object, pod, replicaSet, statefulSet, volume } from "@/test/builders";
import { custom, ownedBy, podUnder } from "@/test/operators";
import { codes, finding, outcomes, preview } from "@/test/previews";

const abcd = nodes("a", "b", "c", "d");
const NEVER = { spec: { restartPolicy: "Never" } };

test.each([
  ["v1alpha1", {}, false],
  ["v1alpha1", { disablePVCReuse: true }, true],
  ["v1beta1", {}, true],
  ["v1beta1", { enablePVCReuse: true }, false],
])("a CloneSet of %s with %j loses a pod's claim: %s", (version, scaleStrategy, loses) => {
  const set = custom(`apps.kruise.io/${version}`, "CloneSet", "files", { spec: { scaleStrategy } });
  const pods = ["a", "b"].map((on) => [
    volume(`data-files-${on}`),
    podUnder(set, `files-${on}`, on, { claims: [`data-files-${on}`] }),
  ]);
  expect(codes(preview(cluster(abcd, set, pods)))).toEqual(loses ? ["risk data-lost"] : []);
});

describe("a JobSet whose Job fails on an eviction", () => {
  const labels = { "jobset.sigs.k8s.io/jobset-name": "train", "jobset.sigs.k8s.io/replicatedjob-name": "workers" };
  const train = (failurePolicy?: Json, status: Json = {}) =>
    preview(
      cluster(
        abcd,
        custom("jobset.x-k8s.io/v1alpha2", "JobSet", "train", { spec: { failurePolicy }, status }),
        ["a", "b"].map((on) => job(`train-${on}`, [on], { labels, backoffLimit: 0 })),
      ),
    );

  test.each<Json>([
    { maxRestarts: 1 },
    { rules: [{ action: "RestartJobSetAndIgnoreMaxRestarts" }] },
    { maxRestarts: 1, rules: [{ action: "FailJobSet", onJobFailureReasons: ["PodFailurePolicy"] }] },
    { maxRestarts: 1, rules: [{ action: "FailJobSet", targetReplicatedJobs: ["leader"] }] },
  ])("starts over under %j", (policy) => {
    const result = train(policy);
    expect([codes(result), outcomes(result)]).toEqual([["risk job-interrupted"], ["moves"]]);
    expect(result.findings[0]?.message).toContain("JobSet train restarts");
  });

  test.each<[Json | undefined, Json?]>([
    [undefined],
    [{ maxRestarts: 2 }, { restartsCountTowardsMax: 2 }],
    [{ maxRestarts: 2, rules: [{ action: "FailJobSet", onJobFailureReasons: ["BackoffLimitExceeded"] }] }],
  ])("fails for good under %j", (policy, status) => {
    expect(codes(train(policy, status))).toEqual(["risk job-fails"]);
  });
});

describe("a LeaderWorkerSet", () => {
  const label = (name: string): string => `leaderworkerset.sigs.k8s.io/${name}`;
  const member = (group: number, worker: number) => ({
    labels: { [label("name")]: "llm", [label("group-index")]: `${group}`, [label("worker-index")]: `${worker}` },
  });
  /** The first node of a group is its leader's. */
  const groups = (on: string[][]): Part =>
    on.map(([leader = "", ...workers], index) => [
      statefulSet(`leader-${index}`, [leader], member(index, 0)),
      statefulSet(`llm-${index}`, workers, { parallel: true, ...member(index, 1) }),
    ]);
  const llm = (on: string[][], restartPolicy?: string) => {
    const spec = { replicas: on.length, leaderWorkerTemplate: { size: 3, restartPolicy } };
    return cluster(abcd, custom("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "llm", { spec }), groups(on));
  };

  test("restarts a whole group for one worker, unless its policy is None", () => {
    expect(codes(preview(llm([["b", "a", "c"]])))).toEqual(["risk outage"]);
    expect(preview(llm([["b", "a", "c"]], "None")).verdict).toBe("safe");
  });

  test("keeps serving only where another group is left alone", () => {
    expect(
      codes(
        preview(
          llm([
            ["b", "a", "c"],
            ["b", "c", "d"],
          ]),
        ),
      ),
    ).toEqual(["info no-harm"]);
    expect(
      preview(
        llm([
          ["b", "a", "c"],
          ["b", "a", "d"],
        ]),
      ).verdict,
    ).toBe("risky");
  });

  test("is unknown where the set itself is missing", () => {
    expect(outcomes(preview(cluster(abcd, groups([["b", "a", "c"]]))))).toEqual(["unknown"]);
  });
});

test("a Spark executor is replaced for as long as its driver runs", () => {
  const driver = pod("driver", "b", { ...NEVER, patch: { metadata: { uid: "driver" } } });
  const executors = ["a", "c"].map((on) =>
    podUnder(driver, `exec-${on}`, on, { ...NEVER, labels: { "spark-role": "executor" } }),
  );
  const state = cluster(abcd, driver, executors);
  expect([outcomes(preview(state)), codes(preview(state))]).toEqual([["moves"], ["risk job-interrupted"]]);
  expect(outcomes(preview(state, { nodes: ["a", "b"], force: true }))).toEqual(["gone", "gone"]);
});

test.each([
  ["operators.coreos.com/v1alpha1", "CatalogSource", "moves"],
  ["example.com/v1", "Thing", "gone"],
])("a pod that a %s %s owns without being its controller %s", (apiVersion, kind, outcome) => {
  const patch = { metadata: { ownerReferences: [{ apiVersion, kind, name: "community", controller: false }] } };
  const result = preview(cluster(abcd, pod("community-k7x2p", "a", { patch })), { force: true });
  expect([outcomes(result), codes(result).includes("risk unmanaged-pod")]).toEqual([[outcome], outcome === "gone"]);
});

test("a blue-green Rollout's preview pod does not stand in for the active one", () => {
  const rollout = custom("argoproj.io/v1alpha1", "Rollout", "shop");
  const revisions = [
    replicaSet("blue", ["a"], { patch: ownedBy(rollout) }),
    replicaSet("green", ["b"], { patch: ownedBy(rollout) }),
  ];
  const active = object(["v1", "Service"], "active", { spec: { selector: { app: "blue" } } }, { namespace: "default" });
  expect(finding(preview(cluster(abcd, revisions, active)), "service-without-endpoints").severity).toBe("risk");
});
