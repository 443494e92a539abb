/** Everything that a test needs to describe a cluster, for the model, for a snapshot or for the sandbox. */
import { byKey, type Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { stateOf } from "@/lib/kube/objects/convert";
import { manifests, type Manifest, type Part } from "@/lib/sample/manifest";
import { materialize } from "@/lib/sample/materialize";

export * from "@/lib/sample/build-objects";
export * from "@/lib/sample/build-storage";
export * from "@/lib/sample/build-workloads";
export { manifests };

/** The time in a built cluster. Its objects are three days old, and its pods took 5 s to start. */
export const NOW = Date.parse("2025-06-02T09:00:00Z");

/** The running cluster as `kubectl get -o json` would print it. */
export const snapshotOf = (...parts: Part[]): { apiVersion: "v1"; kind: "List"; items: Manifest[] } => ({
  apiVersion: "v1",
  kind: "List",
  items: materialize(manifests(parts), NOW),
});

export const cluster = (...parts: Part[]): ClusterState => stateOf(snapshotOf(parts).items);

/** An app's pods by name, which is the order in which their nodes were listed. */
export const podsOf = (state: ClusterState, app: string): Pod[] =>
  state
    .all("Pod")
    .filter((pod) => pod.labels.app === app)
    .sort(byKey);

export function podOf(state: ClusterState, app: string, position = 0): Pod {
  const pod = podsOf(state, app)[position];
  if (!pod) throw new Error(`${app} has no pod at position ${position}`);
  return pod;
}
