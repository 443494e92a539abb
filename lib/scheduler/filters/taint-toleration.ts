import { untoleratedTaint } from "../node-taints";
import type { Filter } from "../plugin";

export const taintToleration: Filter =
  (pod) =>
  ({ node }) => {
    const taint = untoleratedTaint(pod, node);
    return taint && { reason: "taint", taint };
  };
