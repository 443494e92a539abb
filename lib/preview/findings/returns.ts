import { replacementFor } from "@/lib/cluster/replacement";
import { withFate } from "../moves";
import type { Trial } from "../trial";
import { byWorkload, type Draft } from "./draft";
import { podsNamed } from "./words";

export const returns = ({ state, moves }: Trial): Draft[] =>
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
