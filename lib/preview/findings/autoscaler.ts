import { memo } from "@/lib/cluster/memo";
import type { Deployment, Node } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { ownAnnotations } from "@/lib/drain/nodes/claims";

const isRunning = memo((deployments: readonly Deployment[]) =>
  deployments.some(({ name, replicas }) => replicas > 0 && /cluster-autoscaler|karpenter/.test(name)),
);

/** A provider's own autoscaler runs out of sight, and shows only in what it writes on nodes. */
const hasLeftMarks = memo((nodes: readonly Node[]) =>
  nodes.some((node) =>
    [...Object.keys(node.labels), ...Object.keys(ownAnnotations(node)), ...node.taints.map(({ key }) => key)].some(
      (key) => /^karpenter\.sh\/|cluster-?autoscaler/i.test(key),
    ),
  ),
);

export const hasAutoscaler = (state: ClusterState): boolean =>
  isRunning(state.all("Deployment")) || hasLeftMarks(state.all("Node"));
