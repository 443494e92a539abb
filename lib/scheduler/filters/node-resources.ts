import { memo } from "@/lib/cluster/memo";
import { occupiedBy } from "@/lib/cluster/nodes";
import type { Resources } from "@/lib/cluster/pod-spec";
import type { Filter } from "../plugin";

const wantedBy = memo((requests: Resources) =>
  Object.entries({ ...requests, pods: 1 }).filter(([, amount]) => amount > 0),
);

/** Only what a pod asks for has to fit, so a request of zero fits an overcommitted node. */
export const nodeResources: Filter = (pod) => {
  const wanted = wantedBy(pod.spec.requests);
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
