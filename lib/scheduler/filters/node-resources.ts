import { occupiedBy } from "@/lib/cluster/nodes";
import type { Filter } from "../plugin";

/** Only what a pod asks for has to fit, so a request of zero fits an overcommitted node. */
export const nodeResources: Filter = (pod) => {
  const wanted = Object.entries(pod.spec.requests).filter(([name, amount]) => name !== "pods" && amount > 0);
  wanted.push(["pods", 1]);
  return ({ node, residents }) => {
    const occupied = occupiedBy(residents);
    let lacking: Record<string, number> | undefined;
    for (const [name, amount] of wanted) {
      const excess = (occupied[name] ?? 0) + amount - (node.allocatable[name] ?? 0);
      if (excess > 0) (lacking ??= {})[name] = excess;
    }
    return lacking && { reason: "no-room", lacking };
  };
};
