import type { Pod } from "@/lib/cluster/objects";
import type { PodAffinityTerm } from "@/lib/cluster/pod-spec";
import { ByDomain, mayCareAbout, selectedBy, selects } from "../affinity";
import { sum, type Score } from "../plugin";

interface Pull {
  term: PodAffinityTerm;
  weight: number;
}

const preferences = ({ spec: { podAffinity, podAntiAffinity } }: Pod): Pull[] => [
  ...podAffinity.preferred,
  ...podAntiAffinity.preferred.map(({ term, weight }) => ({ term, weight: -weight })),
];

/** Sums the pod's preferences about its neighbours and theirs about it. Their required affinity pulls with weight 1. */
export const preferredPods: Score = (pod, sites, state) => {
  const pulls = new ByDomain<number>(state);
  for (const { term, weight } of preferences(pod))
    for (const other of selectedBy(state, pod, term)) pulls.add(term.topologyKey, other, weight);
  for (const other of mayCareAbout(state, pod)) {
    const required = other.spec.podAffinity.required.map((term) => ({ term, weight: 1 }));
    for (const { term, weight } of [...preferences(other), ...required])
      if (selects(state, other, term, pod)) pulls.add(term.topologyKey, other, weight);
  }
  if (pulls.isEmpty) return undefined;

  const totals = sites.map(({ node }) => sum(pulls.around(node)));
  const [least, most] = [Math.min(...totals), Math.max(...totals)];
  return totals.map((total) => (most === least ? 0 : Math.floor(100 * ((total - least) / (most - least)))));
};
