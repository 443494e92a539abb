import { listed } from "@/lib/api/common";
import { hasDeadline } from "../deadline";
import type { NodeProgress } from "../run";
import type { Gate } from "./gate";

/** A run with a deadline works beside this one, and needs the room. */
export const urgentDrain: Gate<NodeProgress> = {
  name: "urgent-drain",
  applies: ({ beside }, node) => node.gates.has("urgent-drain") || beside.some(hasDeadline),
  problem({ beside }) {
    const urgent = beside.find(hasDeadline);
    return (
      urgent && `Run ${urgent.plan.id} drains ${listed([...urgent.nodes.keys()])} against a deadline, and goes first.`
    );
  },
};
