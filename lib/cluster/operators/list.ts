import type { Claim, ClusterObject, Kind, Pod } from "../objects";
import type { ClusterState } from "../state";
import { claimsOf } from "../volumes";
import { cloudNativePg } from "./cloudnative-pg";
import { elastic } from "./elastic";
import { jobSet } from "./job-set";
import { kubeVirt, kubeVirtHotplug } from "./kubevirt";
import { leaderWorkerSet } from "./leader-worker-set";
import { longhorn, longhornShares } from "./longhorn";
import { openKruise } from "./openkruise";
import type { Absence, Operator, Reaction } from "./operator";
import { rook, rookStateless } from "./rook";
import { spark } from "./spark";
import { strimzi } from "./strimzi";
import { zalando } from "./zalando";

const OPERATORS: readonly Operator[] = [
  cloudNativePg,
  zalando,
  strimzi,
  elastic,
  rook,
  rookStateless,
  longhorn,
  longhornShares,
  kubeVirt,
  kubeVirtHotplug,
  openKruise,
  leaderWorkerSet,
  jobSet,
  spark,
];

export const operatorOf = (pod: Pod): Operator | undefined => OPERATORS.find((operator) => operator.manages(pod));

/** A kind of the pod's operator that cannot be listed. */
export const unreadKindOf = (state: ClusterState, pod: Pod): Kind | undefined =>
  state.gaps.size === 0 ? undefined : operatorOf(pod)?.reads.find((kind) => state.gaps.has(kind));

/** The operator's resource that the pod belongs to. Without it, nothing is known of what the operator will do. */
export const operatedBy = (state: ClusterState, pod: Pod): ClusterObject | undefined =>
  unreadKindOf(state, pod) ? undefined : operatorOf(pod)?.objectOf(state, pod);

export function reactionTo(state: ClusterState, pod: Pod): Reaction | undefined {
  const object = operatedBy(state, pod);
  return object && operatorOf(pod)?.reaction?.(state, pod, object);
}

export function whyUnhealthy(state: ClusterState, pod: Pod): string | undefined {
  const object = operatedBy(state, pod);
  return object && operatorOf(pod)?.unhealthy?.(state, pod, object);
}

export function whySpared(state: ClusterState, pod: Pod, absence: Absence): string | undefined {
  const object = operatedBy(state, pod);
  return object && operatorOf(pod)?.spares?.(state, pod, object, absence);
}

export function podsRestartedWith(state: ClusterState, pod: Pod): readonly Pod[] {
  const object = operatedBy(state, pod);
  return (object && operatorOf(pod)?.restartsWith?.(state, pod, object)) ?? [];
}

export function claimsDeletedWith(state: ClusterState, pod: Pod): Claim[] {
  const object = operatedBy(state, pod);
  return object ? claimsOf(state, pod).filter((claim) => operatorOf(pod)?.deletesClaim?.(pod, claim, object)) : [];
}
