import type { Pod } from "@/lib/cluster/objects";
import { labelValue } from "@/lib/cluster/selector";
import { ByDomain, selectedBy, selects } from "../affinity";
import type { Filter } from "../plugin";

/** Each term's domain needs a pod that matches all the terms at once. */
export const podAffinity: Filter = (pod, state) => {
  const terms = pod.spec.podAffinity.required;
  if (!terms[0]) return undefined;
  const matchesAll = (other: Pod): boolean => terms.every((term) => selects(state, pod, term, other));
  const partners = selectedBy(state, pod, terms[0]).filter(matchesAll);
  const topologies = terms.map(({ topologyKey }) => {
    const found = new ByDomain<Pod>(state);
    for (const partner of partners) found.add(topologyKey, partner, partner);
    return { topologyKey, found };
  });
  // Otherwise a group of pods that want each other could never start.
  const isFirstOfItsKind = topologies.every(({ found }) => found.isEmpty) && matchesAll(pod);

  return ({ node, residents }) => {
    const isPresent = (partner: Pod): boolean => partner.node !== node.name || residents.includes(partner);
    const unmet = topologies.find(
      ({ topologyKey, found }) =>
        labelValue(node.labels, topologyKey) === undefined || !(isFirstOfItsKind || found.around(node).some(isPresent)),
    );
    return unmet && { reason: "pod-affinity", topologyKey: unmet.topologyKey };
  };
};
