import { expect, test } from "vitest";
import type { Kind } from "@/lib/cluster/objects";
import type { ClusterState, Gap } from "@/lib/cluster/state";
import { cluster, deployment, nodes, pod, statefulSet, volume } from "@/test/builders";
import { codes, finding, outcomes, preview, refusing } from "@/test/previews";

const ab = nodes("a", "b");
const web = deployment("web", ["a", "b"]);
const db = [statefulSet("db", ["a", "b"], { claimTemplate: "data" }), volume("data-db-0"), volume("data-db-1")];

function lacking(state: ClusterState, gap: Gap, ...kinds: Kind[]): ClusterState {
  for (const kind of kinds) {
    for (const { key } of state.all(kind)) state.remove(kind, key);
    state.gaps.set(kind, gap);
  }
  return state;
}

test("a custom scheduler's pod is unknown, until a setting vouches for that scheduler", () => {
  const state = cluster(ab, deployment("web", ["a", "b"], { spec: { schedulerName: "packer" } }));
  expect([outcomes(preview(state)), codes(preview(state))]).toEqual([["unknown"], ["risk custom-scheduler"]]);
  state.schedulers = ["default-scheduler", "packer"];
  expect(preview(state).verdict).toBe("safe");
});

test("a device claim makes a pod unknown", () => {
  const spec = { resourceClaims: [{ name: "gpu", resourceClaimTemplateName: "gpu" }] };
  expect(codes(preview(cluster(ab, deployment("train", ["a", "b"], { spec }))))).toEqual(["risk device-claim"]);
});

test("an unknown controller's pod is unknown, and needs no --force", () => {
  const ownerReferences = [{ apiVersion: "postgresql.cnpg.io/v1", kind: "Cluster", name: "db", controller: true }];
  const patch = { metadata: { ownerReferences } };
  const result = preview(cluster(ab, pod("db-1", "a", { patch }), pod("db-2", "b", { patch })));
  expect([outcomes(result), codes(result)]).toEqual([["unknown"], ["risk unknown-controller"]]);
});

test("a kind that may not be listed makes only the pods that depend on it unknown", () => {
  const result = preview(lacking(cluster(ab, web, db), "forbidden", "PersistentVolume"));
  expect(result.pods).toMatchObject([{ name: "db-0", outcome: "unknown" }, { outcome: "moves" }]);
  expect(finding(result, "cannot-list").message).toContain("PersistentVolume");
});

test("without the right to list budgets, a pod is unknown, or blocked if the dry run meets one", () => {
  const state = lacking(cluster(ab, web), "forbidden", "PodDisruptionBudget");
  expect(outcomes(preview(state))).toEqual(["unknown"]);
  expect(outcomes(preview(state, { disableEviction: true }))).toEqual(["moves"]);
  expect(outcomes(preview(state, {}, refusing(state, "web", { cause: "budget", message: "no" })))).toEqual(["blocked"]);
});

test("Services that may not be listed change no fate, and are said to be unchecked", () => {
  expect(codes(preview(lacking(cluster(ab, web), "forbidden", "Service")))).toEqual(["info not-checked"]);
});

test("what a snapshot lacks counts as empty, with a note only on what could matter", () => {
  const result = preview(
    lacking(cluster(ab, web), "absent", "PodDisruptionBudget", "StorageClass", "ReplicaSet", "Deployment"),
  );
  expect(result).toMatchObject({ verdict: "safe", pods: [{ outcome: "moves" }] });
  expect(finding(result, "not-in-snapshot").message).toMatch(
    /no PodDisruptionBudget and ReplicaSet\..*assumed to be replaced/,
  );
});

test("a pod whose claim is not in the snapshot is unknown", () => {
  const result = preview(lacking(cluster(ab, db), "absent", "PersistentVolumeClaim", "PersistentVolume"));
  expect([outcomes(result), codes(result)]).toEqual([["unknown"], ["risk missing-storage"]]);
});
