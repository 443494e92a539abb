import { replacementFor } from "@/lib/cluster/replacement";
import { withFate } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

export const returns = ({ state, moves }: Simulation): RuleFinding[] =>
  byWorkload(withFate(moves, "returns")).map((about) => {
    const [{ pod, fate }] = about;
    const pinned = replacementFor(state, pod)?.node !== undefined;
    return {
      code: "returns",
      severity: "risk",
      cause: pinned ? "node-name" : "toleration",
      title: `${podsNamed(about)} will come back to ${fate.node}.`,
      detail: `${pinned ? "Its template names that node, which bypasses the scheduler and the cordon" : "It tolerates the cordon, so the scheduler may choose that node"}. A replacement is not evicted again, so the node does not end up empty.`,
      remedy: pinned
        ? "Take nodeName out of its template, or scale it to zero for the maintenance."
        : "Narrow its tolerations so that they leave out node.kubernetes.io/unschedulable.",
      about,
    };
  });
