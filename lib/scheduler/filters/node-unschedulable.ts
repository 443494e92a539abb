import { CORDON_TAINT, tolerates } from "@/lib/cluster/taints";
import type { Filter } from "../plugin";

/** A cordon keeps out only the pods that do not tolerate it. */
export const nodeUnschedulable: Filter = (pod) => {
  if (tolerates(pod.spec.tolerations, CORDON_TAINT)) return undefined;
  return ({ node }) => (node.unschedulable ? { reason: "cordoned" } : undefined);
};
