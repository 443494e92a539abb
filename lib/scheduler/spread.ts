import { narrowed } from "@/lib/cluster/admitted";
import type { Node, Pod } from "@/lib/cluster/objects";
import type { SpreadConstraint } from "@/lib/cluster/pod-spec";
import { isActive, podsMatching } from "@/lib/cluster/pods";
import { labelValue, type Selector } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { wantsNode } from "./filters/node-affinity";
import { untoleratedTaint } from "./node-taints";

export const selectorOfSpread = (pod: Pod, { selector, matchLabelKeys }: SpreadConstraint): Selector | undefined =>
  narrowed(selector, pod.labels, matchLabelKeys);

/** Unlike elsewhere, an empty selector counts no pods. */
export const peersOf = (state: ClusterState, pod: Pod, selector: Selector | undefined): readonly Pod[] =>
  selector?.length ? podsMatching(state, pod.namespace, selector) : [];

export const missingKey = (constraints: readonly SpreadConstraint[], node: Node): string | undefined =>
  constraints.find(({ topologyKey }) => labelValue(node.labels, topologyKey) === undefined)?.topologyKey;

/** By default a cordoned or tainted node still counts, though the pod cannot go there. */
export const takesPart = (pod: Pod, constraint: SpreadConstraint, node: Node): boolean =>
  (!constraint.honorsNodeAffinity || wantsNode(pod, node)) &&
  (!constraint.honorsTaints || !untoleratedTaint(pod, node));

/** Spread alone, of all the scheduler's rules, overlooks terminating pods. */
export function countByNode(peers: readonly Pod[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const peer of peers)
    if (peer.node !== undefined && isActive(peer)) counts.set(peer.node, (counts.get(peer.node) ?? 0) + 1);
  return counts;
}

export function countByDomain(
  state: ClusterState,
  byNode: ReadonlyMap<string, number>,
  topologyKey: string,
  counts: (node: Node) => boolean,
): Map<string, number> {
  const totals = new Map<string, number>();
  for (const [name, peers] of byNode) {
    const host = state.get("Node", name);
    const domain = host && counts(host) ? labelValue(host.labels, topologyKey) : undefined;
    if (domain !== undefined) totals.set(domain, (totals.get(domain) ?? 0) + peers);
  }
  return totals;
}
