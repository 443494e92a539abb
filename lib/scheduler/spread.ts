import { narrowed } from "@/lib/cluster/admitted";
import type { Node, Pod } from "@/lib/cluster/objects";
import type { SpreadConstraint } from "@/lib/cluster/pod-spec";
import { isActive, podsMatching } from "@/lib/cluster/pods";
import { labelValue, type Selector } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { wantsNode } from "./filters/node-affinity";
import { hostOf } from "./survey";
import { untoleratedTaint } from "./node-taints";

export const selectorOfSpread = (pod: Pod, { selector, matchLabelKeys }: SpreadConstraint): Selector | undefined =>
  narrowed(selector, pod.labels, matchLabelKeys);

/** Unlike elsewhere, an empty selector counts no pods. */
export const peersOf = (state: ClusterState, pod: Pod, selector: Selector | undefined): Pod[] =>
  selector?.length ? podsMatching(state, pod.namespace, selector) : [];

export const missingKey = (constraints: readonly SpreadConstraint[], node: Node): string | undefined =>
  constraints.find(({ topologyKey }) => labelValue(node.labels, topologyKey) === undefined)?.topologyKey;

/** By default a cordoned or tainted node still counts, though the pod cannot go there. */
export const takesPart = (pod: Pod, constraint: SpreadConstraint, node: Node): boolean =>
  (!constraint.honorsNodeAffinity || wantsNode(pod, node)) &&
  (!constraint.honorsTaints || !untoleratedTaint(pod, node));

/** One pod of each node, and how many it has. Spread alone, of all the scheduler's rules, overlooks terminating pods. */
function byHost(peers: readonly Pod[]): Iterable<[Pod, number]> {
  const hosts = new Map<string | undefined, [Pod, number]>();
  for (const peer of peers) {
    if (!isActive(peer)) continue;
    const host = hosts.get(peer.node);
    if (host) host[1] += 1;
    else hosts.set(peer.node, [peer, 1]);
  }
  return hosts.values();
}

export function countByDomain(
  state: ClusterState,
  peers: readonly Pod[],
  topologyKey: string,
  counts: (node: Node) => boolean,
): Map<string, number> {
  const totals = new Map<string, number>();
  for (const [peer, peersThere] of byHost(peers)) {
    const host = hostOf(state, peer);
    const domain = host && counts(host) ? labelValue(host.labels, topologyKey) : undefined;
    if (domain !== undefined) totals.set(domain, (totals.get(domain) ?? 0) + peersThere);
  }
  return totals;
}
