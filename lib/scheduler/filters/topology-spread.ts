import type { Node, Pod } from "@/lib/cluster/objects";
import type { SpreadConstraint } from "@/lib/cluster/pod-spec";
import { isActive, podsOn } from "@/lib/cluster/pods";
import { labelValue, matches } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { surveyOf } from "../survey";
import type { Check, Filter } from "../plugin";
import { countByDomain, countByNode, missingKey, peersOf, selectorOfSpread, takesPart } from "../spread";

/** With the pod in it, a domain may exceed the emptiest one by at most `maxSkew`. */
export const topologySpread: Filter = (pod, state) => {
  const constraints = pod.spec.spread.filter(({ required }) => required);
  if (constraints.length === 0) return undefined;
  const checks = constraints.map((constraint) =>
    skewCheck(state, pod, constraint, (node) => !missingKey(constraints, node) && takesPart(pod, constraint, node)),
  );
  return (site) => {
    const topologyKey = missingKey(constraints, site.node);
    if (topologyKey) return { reason: "topology-label-missing", topologyKey };
    return checks.reduce<ReturnType<Check>>((found, check) => found ?? check(site), undefined);
  };
};

function skewCheck(
  state: ClusterState,
  pod: Pod,
  constraint: SpreadConstraint,
  counts: (node: Node) => boolean,
): Check {
  const { topologyKey, maxSkew, minDomains } = constraint;
  const selector = selectorOfSpread(pod, constraint);
  const totals = countByDomain(state, countByNode(peersOf(state, pod, selector)), topologyKey, counts);
  const layout = surveyOf(state).layout();
  const domains = (constraint.honorsNodeAffinity ? layout.wantedBy(pod) : layout).domains(topologyKey);
  const empty = emptyDomains(state, domains, totals, counts, Math.max(2, minDomains));
  const tooFewDomains = totals.size + empty.length < minDomains;
  const [lowest = 0, nextLowest = Infinity] = [...empty, ...totals.values()].sort((a, b) => a - b);
  const self = matches(selector, pod.labels) ? 1 : 0;
  const peersAmong = (pods: readonly Pod[]): number =>
    pods.filter((other) => other.namespace === pod.namespace && isActive(other) && matches(selector, other.labels))
      .length;

  return ({ node, residents, supposed }) => {
    const now = totals.get(labelValue(node.labels, topologyKey) ?? "") ?? 0;
    const count =
      supposed && selector?.length ? now - peersAmong(podsOn(state, node.name)) + peersAmong(residents) : now;
    const minimum = tooFewDomains ? 0 : Math.min(count, now === lowest ? nextLowest : lowest);
    const skew = count + self - minimum;
    return skew > maxSkew ? { reason: "spread", topologyKey, skew, maxSkew } : undefined;
  };
}

/** A zero for each domain without a peer. Stopping at `enough` saves a pass over every node. */
function emptyDomains(
  state: ClusterState,
  domains: ReadonlyMap<string, readonly string[]>,
  totals: ReadonlyMap<string, number>,
  counts: (node: Node) => boolean,
  enough: number,
): number[] {
  const zeros: number[] = [];
  const isCounted = (name: string): boolean => {
    const node = state.get("Node", name);
    return node !== undefined && counts(node);
  };
  for (const [domain, names] of domains) {
    if (!totals.has(domain) && names.some(isCounted) && zeros.push(0) === enough) break;
  }
  return zeros;
}
