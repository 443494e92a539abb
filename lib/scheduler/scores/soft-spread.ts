import type { Node, Pod } from "@/lib/cluster/objects";
import { ownerOf } from "@/lib/cluster/owners/list";
import type { SpreadConstraint } from "@/lib/cluster/pod-spec";
import { podsMatching, selecting } from "@/lib/cluster/pods";
import { labelValue } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import type { Score } from "../plugin";
import { replicasByNode } from "../replica-counts";
import { countByDomain, countByNode, missingKey, peersOf, selectorOfSpread, takesPart } from "../spread";
import { HOSTNAME } from "../survey";

const SOFT = { minDomains: 1, required: false, honorsNodeAffinity: true, honorsTaints: false, matchLabelKeys: [] };
const DEFAULTS: readonly SpreadConstraint[] = [
  { ...SOFT, topologyKey: HOSTNAME, maxSkew: 3 },
  { ...SOFT, topologyKey: "topology.kubernetes.io/zone", maxSkew: 5 },
];

/** The default constraints count the pods that share this one's Services and its replicating owner. */
function defaultPeers(state: ClusterState, pod: Pod): ReadonlyMap<string, number> | undefined {
  const selector = selecting(state, "Service", pod).flatMap((service) => service.selector ?? []);
  if (pod.owner && ownerOf(pod.owner).spreadsReplicas) return replicasByNode(state, pod.owner.uid, selector);
  return selector.length === 0 ? undefined : countByNode(podsMatching(state, pod.namespace, selector));
}

/** Prefers domains with few of the pod's peers. A pod with no constraints of its own gets the defaults. */
export const softSpread: Score = (pod, sites, state) => {
  const explicit = pod.spec.spread.filter(({ required }) => !required);
  const defaulted = pod.spec.spread.length === 0 ? defaultPeers(state, pod) : undefined;
  const constraints = defaulted ? DEFAULTS : explicit;
  if (constraints.length === 0) return undefined;

  const nodes = sites.map(({ node }) => node);
  const hasKeys = (node: Node): boolean => explicit.length === 0 || !missingKey(explicit, node);
  const scored = nodes.filter(hasKeys);
  const costs = constraints.map((constraint) => {
    const { topologyKey, maxSkew } = constraint;
    const peers = defaulted ?? countByNode(peersOf(state, pod, selectorOfSpread(pod, constraint)));
    const totals = countByDomain(
      state,
      peers,
      topologyKey,
      (node) => hasKeys(node) && takesPart(pod, constraint, node),
    );
    const domains =
      topologyKey === HOSTNAME
        ? scored.length
        : new Set(scored.map(({ labels }) => labelValue(labels, topologyKey))).size;
    const weight = Math.log(domains + 2);
    return (node: Node): number => {
      const domain = labelValue(node.labels, topologyKey);
      return domain === undefined ? 0 : (totals.get(domain) ?? 0) * weight + maxSkew - 1;
    };
  });

  const crowding = nodes.map((node) =>
    hasKeys(node) ? Math.round(costs.reduce((total, cost) => total + cost(node), 0)) : undefined,
  );
  const known = crowding.filter((own) => own !== undefined);
  const [least, most] = [Math.min(...known), Math.max(...known)];
  return crowding.map((own) => {
    if (own === undefined) return 0;
    return most === 0 ? 100 : Math.floor((100 * (most + least - own)) / most);
  });
};
