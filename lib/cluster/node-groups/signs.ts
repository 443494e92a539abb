/** What a node shows of who adds its like. */
import { ownAnnotations } from "../cordon-note";
import type { Node } from "../objects";

export const isFargateNode = ({ labels }: Node): boolean => labels["eks.amazonaws.com/compute-type"] === "fargate";

/** A provider's own autoscaler runs out of sight, and shows only in what is written on nodes. */
export const hasAutoscalerMark = (node: Node): boolean =>
  [...Object.keys(node.labels), ...Object.keys(ownAnnotations(node)), ...node.taints.map(({ key }) => key)].some(
    (key) => /^karpenter\.sh\/|cluster-?autoscaler/i.test(key),
  );
