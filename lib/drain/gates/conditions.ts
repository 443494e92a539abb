import { listed } from "@/lib/api/common";
import { BAD_WHEN_TRUE, GOOD_WHEN_TRUE } from "@/lib/api/conditions";
import type { NodeCondition } from "@/lib/cluster/objects";
import type { Gate, ReturnedNode } from "./gate";

/** Such a condition asks for maintenance, and ends with it. */
const ASKS_FOR_WORK = /Required|Needed|Scheduled|Deprecated|Pending/;

/** A change is bad unless the condition's name says that it is a recovery. Problem detectors add theirs as False. */
function hasTurnedBad({ type, status }: NodeCondition, before: string | undefined): boolean {
  if (type === "Ready" || status === before) return false;
  if (GOOD_WHEN_TRUE.test(type)) return status !== "True";
  if (BAD_WHEN_TRUE.test(type) || ASKS_FOR_WORK.test(type)) return status !== "False";
  return before !== "Unknown" && (before !== undefined || status === "True");
}

export const conditions: Gate<ReturnedNode> = {
  name: "conditions",
  problem(_, { before, live }) {
    const bad = live.conditions.filter((condition) => hasTurnedBad(condition, before.conditions[condition.type]));
    const named = bad.map(({ type, status, reason }) => `${type}=${status}${reason ? ` (${reason})` : ""}`);
    return bad.length > 0 ? `${live.name} has ${listed(named)}, which it did not have before.` : undefined;
  },
};
