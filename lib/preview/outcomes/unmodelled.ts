import { memo } from "@/lib/cluster/memo";
import type { Node, Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { tolerates } from "@/lib/cluster/taints";
import { classForNewClaim } from "@/lib/cluster/volumes";
import { wantsNode } from "@/lib/scheduler/filters/node-affinity";
import { untoleratedTaint } from "@/lib/scheduler/node-taints";

/** Free static volumes run out, and so does the space on a node that these drivers cut volumes from. */
const FINITE_STORAGE = /no-provisioner|lvm|zfs/;

const thatEvict = memo((nodes: readonly Node[]) =>
  nodes.filter(({ taints, unschedulable }) => !unschedulable && taints.some(({ effect }) => effect === "NoExecute")),
);

/** The scheduler ignores `tolerationSeconds`, so it may choose a node from which the pod is evicted again. */
function mayBeEvictedAgain(state: ClusterState, pod: Pod): boolean {
  const runsOut = ({ taints }: Node): boolean =>
    taints.some(
      (taint) => taint.effect === "NoExecute" && pod.spec.tolerations.find((each) => tolerates([each], taint))?.expires,
    );
  return thatEvict(state.all("Node")).some(
    (node) => runsOut(node) && !untoleratedTaint(pod, node) && wantsNode(pod, node),
  );
}

const needsFiniteStorage = (state: ClusterState, { spec }: Pod): boolean =>
  !state.gaps.has("StorageClass") &&
  spec.ephemeralVolumes.some(({ storageClass }) =>
    FINITE_STORAGE.test(classForNewClaim(state, storageClass)?.provisioner ?? "no-provisioner"),
  );

/** What decides this replacement's fate in this cluster, and is not simulated. */
export const unmodelledIn = (state: ClusterState, pod: Pod): string[] => [
  ...pod.spec.unmodelled,
  ...(mayBeEvictedAgain(state, pod) ? ["a time limit on its toleration of a node's NoExecute taint"] : []),
  ...(needsFiniteStorage(state, pod) ? ["an ephemeral volume from storage that can run out"] : []),
];
