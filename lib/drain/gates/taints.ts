import { listed } from "@/lib/api/common";
import { CORDON_TAINT } from "@/lib/cluster/taints";
import type { ReturnGate } from "./gate";

/** Those of a shutdown, or of a network plugin's start, outlive Ready. A mere preference keeps no pod away. */
export const taints: ReturnGate = {
  name: "taints",
  problem(_, { before, live }) {
    const added = live.taints
      .filter(({ key, effect }) => key !== CORDON_TAINT.key && effect !== "PreferNoSchedule")
      .map(({ key, effect }) => `${key}:${effect}`)
      .filter((taint) => !before.taints.includes(taint));
    return added.length > 0 ? `${live.name} is tainted with ${listed(added)}.` : undefined;
  },
};
