import { byKey, type Pod } from "@/lib/cluster/objects";
import type { PodAffinityTerm } from "@/lib/cluster/pod-spec";
import { labelValue, matches } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { ByDomain, mayCareAbout, selectedBy, selects } from "../affinity";
import type { Filter } from "../plugin";

interface Clash {
  other: Pod;
  topologyKey: string;
  theirs: boolean;
}

const repels = (state: ClusterState, owner: Pod, other: Pod): string[] =>
  owner.spec.podAntiAffinity.required
    .filter((term) => selects(state, owner, term, other))
    .map((term) => term.topologyKey);

const clashesBetween = (state: ClusterState, pod: Pod, other: Pod): Clash[] => [
  ...repels(state, pod, other).map((topologyKey) => ({ other, topologyKey, theirs: false })),
  ...repels(state, other, pod).map((topologyKey) => ({ other, topologyKey, theirs: true })),
];

/** The 1.34 scheduler also tries an incoming pod's namespace selector on no labels, so a negation selects them all. */
const asRead = (term: PodAffinityTerm): PodAffinityTerm =>
  matches(term.namespaceSelector, {}) ? { ...term, namespaceSelector: [] } : term;

const byBlame = (a: Clash, b: Clash): number => Number(a.theirs) - Number(b.theirs) || byKey(a.other, b.other);

/** It works both ways: the pods that are there already repel a newcomer too. Terminating pods still count. */
export const podAntiAffinity: Filter = (pod, state) => {
  const clashes = new ByDomain<Clash>(state);
  for (const term of pod.spec.podAntiAffinity.required) {
    const { topologyKey } = term;
    for (const other of selectedBy(state, pod, asRead(term)))
      clashes.add(topologyKey, other, { other, topologyKey, theirs: false });
  }
  for (const other of mayCareAbout(state, pod))
    for (const topologyKey of repels(state, other, pod))
      clashes.add(topologyKey, other, { other, topologyKey, theirs: true });

  return ({ node, residents, supposed }) => {
    if (clashes.isEmpty && !supposed) return undefined;
    let found = clashes.around(node);
    if (supposed) {
      const nominees = residents.filter((other) => other.node === undefined);
      found = [
        ...found.filter(({ other }) => other.node !== node.name || residents.includes(other)),
        ...nominees
          .flatMap((other) => clashesBetween(state, pod, other))
          .filter(({ topologyKey }) => labelValue(node.labels, topologyKey) !== undefined),
      ];
    }
    if (found.length === 0) return undefined;
    const { other, topologyKey, theirs } = found.reduce((a, b) => (byBlame(a, b) <= 0 ? a : b));
    return { reason: "pod-anti-affinity", topologyKey, pod: other.key, theirs };
  };
};
