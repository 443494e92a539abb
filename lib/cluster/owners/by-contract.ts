/** What the owners that Sluice has no file for say of themselves. */
import type { WorkloadRef } from "@/lib/api/common";
import { where } from "../indexes";
import { keyOf, type Pod, type Scale } from "../objects";
import { matches } from "../selector";
import type { ClusterState } from "../state";

/** The scale subresource of the pod's owner, if that counts the pod. */
export function scaleOver(state: ClusterState, { namespace, owner, labels }: Pod): Scale | undefined {
  const scale = owner && state.get("Scale", keyOf(namespace, owner.uid));
  return scale && matches(scale.selector ?? [], labels) ? scale : undefined;
}

/** How many pods a custom owner wants: those of its ReplicaSets, else its scale. */
export function wantedByContract(state: ClusterState, { namespace, uid }: WorkloadRef): number | undefined {
  const sets = state.find("ReplicaSet", where.owner(uid));
  if (sets.length > 0) return sets.reduce((sum, { replicas }) => sum + replicas, 0);
  return state.get("Scale", keyOf(namespace, uid))?.replicas;
}
