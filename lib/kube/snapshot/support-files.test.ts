import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "@/e2e/support/sluice";
import { podWith } from "@/lib/cluster/pods";
import { budget, cluster, deployment, nodes, object, snapshotOf } from "@/test/builders";
import { codes, outcomes, preview } from "@/test/previews";
import { whatIf } from "@/test/what-ifs";
import { readSnapshot } from "./read";

const parts = [nodes("a", "b"), deployment("web", ["a", "b"]), deployment("api", ["a", "b"])];

function read(files: Record<string, string>) {
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return readSnapshot(folder);
}

test.each(["00000000-0000-0000-0000-000000000000", "***HIDDEN***"])(
  "objects whose UIDs all read %s go by name",
  async (uid) => {
    const text = JSON.stringify(snapshotOf(parts), (name, value) => (name === "uid" ? uid : value));
    const result = preview(await read({ "cluster.json": text }));
    expect([result.verdict, outcomes(result), result.workloads.length]).toEqual(["safe", ["moves", "moves"], 2]);
  },
);

test("a simulation of objects that contradict each other ends with an error", () => {
  const state = cluster(parts);
  for (const pod of state.all("Pod")) state.put(podWith(pod, { uid: "0", owner: { ...pod.owner!, uid: "0" } }));
  state.gaps.set("ReplicaSet", "absent");
  expect(() => preview(state)).toThrow("makes no progress");
});

test("keys that redaction has made equal do not get a bundle refused", async () => {
  const mirror =
    "- apiVersion: example.com/v1\n  kind: Mirror\n  metadata: {name: photos}\n  status:\n    hidden: 1\n    hidden: 2\n";
  const state = await read({ "cluster.json": JSON.stringify(snapshotOf(parts)), "custom/mirrors.yaml": mirror });
  expect(preview(state).verdict).toBe("safe");
});

test("an Insights archive gives kinds by its folders, and holds only some pods", async () => {
  const files = snapshotOf(parts).items.flatMap(({ apiVersion, kind, ...rest }) => {
    const folder = { Node: "node", Pod: "pod/default" }[kind];
    return folder ? [[`config/${folder}/${rest.metadata.name}.json`, JSON.stringify(rest)]] : [];
  });
  const result = preview(await read(Object.fromEntries(files)));
  expect([outcomes(result), codes(result)[0]]).toEqual([["moves", "moves"], "risk partial-snapshot"]);
});

test("an object over 32 MiB is refused", async () => {
  const large = JSON.stringify({ kind: "List", items: [{ kind: "ConfigMap", data: "x".repeat(33 * 2 ** 20) }] });
  await expect(read({ "cluster.json": large })).rejects.toThrow("has a value over 32 MiB");
});

const custom = (apiVersion: string, kind: string, spec: object) =>
  object([apiVersion, kind], "web", { spec }, { namespace: "default" });

test("manifests that make and move no pod are ignored, and those that may are refused", () => {
  const applying = (manifest) =>
    whatIf(cluster(parts), { assume: { apply: [manifest, budget("web", { maxUnavailable: 0 })] } });
  expect(applying(custom("route.openshift.io/v1", "Route", { to: { name: "web" } }))).toMatchObject({
    verdict: "blocked",
    whatIf: { ignored: ["Route default/web"] },
  });
  for (const manifest of [
    custom("example.com/v1", "Cache", { cluster: { replicas: 3 } }),
    custom("helm.toolkit.fluxcd.io/v2", "HelmRelease", {}),
    custom("policy/v1beta1", "PodDisruptionBudget", {}),
  ])
    expect(() => applying(manifest)).toThrow("cannot model");
});

test("KEDA's ScaledObject bounds its target's replicas", () => {
  const scaled = custom("keda.sh/v1alpha1", "ScaledObject", { scaleTargetRef: { name: "web" }, minReplicaCount: 5 });
  const { workloads } = whatIf(cluster(parts), { assume: { apply: [scaled] } });
  expect(workloads.find(({ workload }) => workload.name === "web")?.readyNow).toBe(5);
});
