import { listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import type { Node } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import type { Cluster } from "@/lib/runs/cluster";
import type { Scope } from "./caller";
import { authorizeReading } from "./rights";
import { until } from "./waiting";

/** A relist or a reconnection gets this long before the cluster is called out of reach. */
const PATIENCE_MS = 3000;

export async function readCluster(scope: Scope): Promise<Cluster> {
  await authorizeReading(scope);
  return requireExpected(scope, await scope.sluice.cluster(scope.context));
}

/** A context is only a name: a restart or an edit of the kubeconfig can give it to another cluster. */
export function requireExpected(scope: Scope, cluster: Cluster): Cluster {
  if (scope.cluster === undefined || scope.cluster === cluster.uid) return cluster;
  throw new SluiceError(
    "conflict",
    `Another cluster now answers as ${cluster.context}, so nothing was read or changed: reload the page to see it.`,
  );
}

/** Nothing is predicted or changed on old data. */
export async function requireCurrent(cluster: Cluster): Promise<Cluster> {
  if (await until(cluster.subscribe, () => !cluster.health.stale, AbortSignal.timeout(PATIENCE_MS))) return cluster;
  throw new SluiceError(
    "unreachable",
    `What Sluice knows of ${cluster.context} is out of date, so try again once it is back. ${cluster.health.reason ?? ""}`.trim(),
  );
}

export function requireNodes(state: ClusterState, names: readonly string[]): Node[] {
  const unknown = names.filter((name) => !state.get("Node", name));
  if (unknown.length > 0) {
    throw new SluiceError(
      "invalid",
      `There is no node ${listed(unknown.map((name) => `"${name}"`))} in this cluster: check the name and the context.`,
    );
  }
  return [...new Set(names)].flatMap((name) => state.get("Node", name) ?? []);
}
