import type { Kind, Pod } from "../objects";
import type { ClusterState } from "../state";
import { cloudNativePg } from "./cloudnative-pg";
import { elastic } from "./elastic";
import { kubeVirt } from "./kubevirt";
import { longhorn } from "./longhorn";
import type { OperatorObject } from "./objects";
import type { Operator, Reaction } from "./operator";
import { rook } from "./rook";
import { strimzi } from "./strimzi";
import { zalando } from "./zalando";

const OPERATORS: readonly Operator[] = [cloudNativePg, zalando, strimzi, elastic, rook, longhorn, kubeVirt];

export const operatorOf = (pod: Pod): Operator | undefined => OPERATORS.find((operator) => operator.manages(pod));

/** A kind of the pod's operator that cannot be listed. */
export const unreadKindOf = (state: ClusterState, pod: Pod): Kind | undefined =>
  state.gaps.size === 0 ? undefined : operatorOf(pod)?.reads.find((kind) => state.gaps.has(kind));

/** The operator's resource that the pod belongs to. Without it, nothing is known of what the operator will do. */
export const operatedBy = (state: ClusterState, pod: Pod): OperatorObject | undefined =>
  unreadKindOf(state, pod) ? undefined : operatorOf(pod)?.objectOf(state, pod);

export function reactionTo(state: ClusterState, pod: Pod): Reaction | undefined {
  const object = operatedBy(state, pod);
  return object && operatorOf(pod)?.reaction(state, pod, object);
}

export function whyUnhealthy(state: ClusterState, pod: Pod): string | undefined {
  const object = operatedBy(state, pod);
  return object && operatorOf(pod)?.unhealthy?.(state, pod, object);
}

export function whySpared(state: ClusterState, pod: Pod, forGood: boolean): string | undefined {
  const object = operatedBy(state, pod);
  return object && operatorOf(pod)?.spares?.(state, pod, object, forGood);
}
