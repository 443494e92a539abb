import { ANY_NAMESPACE, maySelect } from "@/lib/cluster/indexes";
import { namespaceLabels } from "@/lib/cluster/namespaces";
import type { Node, Pod } from "@/lib/cluster/objects";
import { isLocal, type PodAffinityTerm } from "@/lib/cluster/pod-spec";
import { podsMatching } from "@/lib/cluster/pods";
import { labelValue, matches } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { hostOf } from "./survey";

function reaches(state: ClusterState, owner: Pod, term: PodAffinityTerm, namespace: string): boolean {
  if (term.namespaces.includes(namespace)) return true;
  if (term.namespaceSelector) return matches(term.namespaceSelector, namespaceLabels(state, namespace));
  return term.namespaces.length === 0 && namespace === owner.namespace;
}

/** Whether a term of `owner` is about the other pod. */
export const selects = (state: ClusterState, owner: Pod, term: PodAffinityTerm, other: Pod): boolean =>
  matches(term.selector, other.labels) && reaches(state, owner, term, other.namespace);

export function selectedBy(state: ClusterState, owner: Pod, term: PodAffinityTerm): readonly Pod[] {
  if (isLocal(term)) return podsMatching(state, owner.namespace, term.selector);
  const candidates = new Set([
    owner.namespace,
    ...term.namespaces,
    ...(term.namespaceSelector ? namespaces(state) : []),
  ]);
  return [...candidates]
    .filter((namespace) => reaches(state, owner, term, namespace))
    .flatMap((namespace) => podsMatching(state, namespace, term.selector));
}

/** Where namespaces could not be listed, their pods reveal them. */
const namespaces = (state: ClusterState): string[] =>
  state.all("Namespace").length > 0
    ? state.all("Namespace").map(({ name }) => name)
    : state.all("Pod").map(({ namespace }) => namespace);

/** The pods with an affinity or anti-affinity term that may be about this one. */
export function mayCareAbout(state: ClusterState, pod: Pod): Set<Pod> {
  const found = new Set<Pod>();
  for (const scope of [pod.namespace, ANY_NAMESPACE])
    for (const name of maySelect(scope, pod.labels)) for (const other of state.find("Pod", name)) found.add(other);
  return found;
}

/** Things filed under the topology domain of a pod's node. */
export class ByDomain<T> {
  private readonly topologies = new Map<string, Map<string, T[]>>();

  constructor(private readonly state: ClusterState) {}

  get isEmpty(): boolean {
    return this.topologies.size === 0;
  }

  add(topologyKey: string, near: Pod, item: T): void {
    const domain = labelValue(hostOf(this.state, near)?.labels ?? {}, topologyKey);
    if (domain === undefined) return;
    let domains = this.topologies.get(topologyKey);
    if (!domains) this.topologies.set(topologyKey, (domains = new Map<string, T[]>()));
    if (!domains.get(domain)?.push(item)) domains.set(domain, [item]);
  }

  /** Everything in any of the node's domains. */
  around(node: Node): T[] {
    let items: T[] = [];
    for (const [topologyKey, domains] of this.topologies) {
      const domain = labelValue(node.labels, topologyKey);
      const found = domain === undefined ? undefined : domains.get(domain);
      if (found) items = items.length === 0 ? found : items.concat(found);
    }
    return items;
  }
}
