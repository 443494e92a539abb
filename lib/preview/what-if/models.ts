import { oneOfEachKind } from "@/lib/cluster/new-nodes";
import { isControlPlane, nodesByName, poolOf } from "@/lib/cluster/nodes";
import type { Node } from "@/lib/cluster/objects";
import type { Question } from "../question";

/**
 * One node of each kind that could be added. The second tier is for what the first cannot take: the pools that are
 * being emptied, and the control plane. Within a tier, the pools that the drain does not touch come first.
 */
export function modelTiers({ state, nodes, options }: Pick<Question, "state" | "nodes" | "options">): Node[][] {
  const chosen = new Set(options.roll ? [] : nodes);
  const all = nodesByName(state);
  const isAway = (node: Node): boolean => chosen.has(node.name) || node.unschedulable;
  const poolsWith = (test: (node: Node) => boolean): Set<unknown> => new Set(all.filter(test).map(poolOf));
  const [touched, staying] = [poolsWith(isAway), poolsWith((node) => !isAway(node))];
  const isLastResort = (node: Node): boolean =>
    isControlPlane(node) || (poolOf(node) === undefined ? isAway(node) : !staying.has(poolOf(node)));
  const rank = (node: Node): number =>
    4 * Number(isLastResort(node)) + 2 * Number(touched.has(poolOf(node))) + Number(isAway(node));
  const models = oneOfEachKind(all.toSorted((a, b) => rank(a) - rank(b)));
  return [models.filter((node) => !isLastResort(node)), models.filter(isLastResort)];
}
