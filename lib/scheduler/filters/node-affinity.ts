import type { Node, Pod } from "@/lib/cluster/objects";
import { labelValue, matchesTerm } from "@/lib/cluster/selector";
import type { Filter } from "../plugin";

/** The node selector and the required affinity must both hold. */
export function wantsNode({ spec: { nodeSelector, nodeAffinity } }: Pick<Pod, "spec">, node: Node): boolean {
  for (const key in nodeSelector) if (labelValue(node.labels, key) !== nodeSelector[key]) return false;
  return nodeAffinity.required?.some((term) => matchesTerm(term, node)) ?? true;
}

export const nodeAffinity: Filter =
  (pod) =>
  ({ node }) =>
    wantsNode(pod, node) ? undefined : { reason: "node-affinity" };
