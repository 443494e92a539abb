import { distinct, groupBy, groups } from "@/lib/api/group";
import { affinityTerms } from "@/lib/cluster/indexes";
import { oneOfEachKind } from "@/lib/cluster/new-nodes";
import { isControlPlane, nodesByName, poolOf } from "@/lib/cluster/nodes";
import type { Node, Pod } from "@/lib/cluster/objects";
import { wantsNode } from "@/lib/scheduler/filters/node-affinity";
import type { Question } from "../scenario";

/**
 * One node of each kind that could be added for these pods. The second tier is for what the first cannot take: the pools that are
 * being emptied, and the control plane. Within a tier, the pools that the drain does not touch come first.
 */
export function modelTiers({ state, nodes, comeBack }: Question, pods: readonly Pod[]): Node[][] {
  if (pods.length === 0) return [];
  const chosen = new Set(comeBack ? [] : nodes);
  const all = nodesByName(state);
  const isAway = (node: Node): boolean => chosen.has(node.name) || node.unschedulable;
  const poolsWith = (test: (node: Node) => boolean): Set<unknown> => new Set(all.filter(test).map(poolOf));
  const [touched, staying] = [poolsWith(isAway), poolsWith((node) => !isAway(node))];
  const isLastResort = (node: Node): boolean =>
    isControlPlane(node) || (poolOf(node) === undefined ? isAway(node) : !staying.has(poolOf(node)));
  const rank = (node: Node): number =>
    4 * Number(isLastResort(node)) + 2 * Number(touched.has(poolOf(node))) + Number(isAway(node));
  const ranks = [...groupBy(all, rank)].sort(([a], [b]) => a - b);
  const models = oneOfEachKind(
    ranks.flatMap(([, nodes]) => nodes),
    traitsFor(pods),
  );
  return [models.filter((node) => !isLastResort(node)), models.filter(isLastResort)];
}

/** Nodes of one size and pool still differ to a pod that selects some of them, or spreads over racks. */
function traitsFor(pods: readonly Pod[]): (node: Node) => string {
  const samples = groups(pods, ({ owner, uid }) => owner?.uid ?? uid).map(([pod]) => pod);
  const keys = samples.flatMap(({ spec }) =>
    [...affinityTerms(spec), ...spec.spread].map(({ topologyKey }) => topologyKey),
  );
  const domains = distinct(keys).filter((key) => key !== "kubernetes.io/hostname");
  return (node) => [...samples.map((pod) => wantsNode(pod, node)), ...domains.map((key) => node.labels[key])].join();
}
