import { memo } from "./memo";
import { byKey, type Node, type Pod } from "./objects";
import type { Resources } from "./pod-spec";
import { isFinished, podsOn } from "./pods";
import type { ClusterState } from "./state";

const ZONE_LABELS = ["topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"];
const POOL_LABELS = [
  "karpenter.sh/nodepool",
  "eks.amazonaws.com/nodegroup",
  "alpha.eksctl.io/nodegroup-name",
  "cloud.google.com/gke-nodepool",
  "kubernetes.azure.com/agentpool",
  "agentpool",
  "doks.digitalocean.com/node-pool",
  "kops.k8s.io/instancegroup",
  "pool",
];

function firstLabel({ labels }: Node, keys: readonly string[]): string | undefined {
  for (const key of keys) if (labels[key]) return labels[key];
  return undefined;
}

export const zoneOf = (node: Node): string | undefined => firstLabel(node, ZONE_LABELS);

export const poolOf = (node: Node): string | undefined => firstLabel(node, POOL_LABELS);

export const isControlPlane = (node: Node): boolean =>
  "node-role.kubernetes.io/control-plane" in node.labels || "node-role.kubernetes.io/master" in node.labels;

/** `1.33` stands for every `v1.33.x`. */
export function matchesVersion(actual: string | undefined, wanted: string): boolean {
  const [have, want] = [actual ?? "", wanted].map((version) => `${version.replace(/^v/, "").replace(/[-+]/g, ".")}.`);
  return have?.startsWith(want ?? "") ?? false;
}

const sorted = memo((nodes: readonly Node[]) => nodes.toSorted(byKey));

export const nodesByName = (state: ClusterState): readonly Node[] => sorted(state.all("Node"));

/** What pods occupy, with their number as `pods`. Terminating pods count until they are gone. */
export const occupiedBy = memo((pods: readonly Pod[]): Resources => {
  const total: Record<string, number> & { pods: number } = { pods: 0 };
  for (const pod of pods) {
    if (isFinished(pod)) continue;
    total.pods += 1;
    const requests = pod.occupies ?? pod.spec.requests;
    for (const name in requests) total[name] = (total[name] ?? 0) + (requests[name] ?? 0);
  }
  return total;
});

export const requestedOn = (state: ClusterState, node: string): Resources => occupiedBy(podsOn(state, node));
