import { byKey, keyOf, type Pod } from "../objects";
import { isFinished, isServing, livePod, podsMatching } from "../pods";
import { selectorOf, type Labels } from "../selector";
import type { ClusterState } from "../state";

export const isOwnedBy = ({ owner }: Pod, group: string, kind: string): boolean =>
  owner?.kind === kind && owner.apiVersion.startsWith(`${group}/`);

/** The other unfinished pods of its namespace that have these labels. */
export const peersOf = (state: ClusterState, pod: Pod, labels: Labels): Pod[] =>
  podsMatching(state, pod.namespace, selectorOf(labels))
    .filter((peer) => peer.uid !== pod.uid && !isFinished(peer))
    .sort(byKey);

/** A role moves only to a member that is Ready on a node that is not cordoned. */
export const standbyAmong = (state: ClusterState, peers: readonly Pod[]): Pod | undefined =>
  peers.find((peer) => isServing(peer) && state.get("Node", peer.node ?? "")?.unschedulable === false);

/** The pod that owns this one, while it runs. */
export function owningPod(state: ClusterState, { namespace, owner }: Pod): Pod | undefined {
  const pod = owner && livePod(state, { key: keyOf(namespace, owner.name), uid: owner.uid });
  return pod && !isFinished(pod) ? pod : undefined;
}
