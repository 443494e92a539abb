import { listed } from "@/lib/api/common";
import { BAD_WHEN_TRUE, GOOD_WHEN_TRUE } from "@/lib/api/conditions";
import type { Node, NodeCondition } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import type { ReturnGate } from "./gate";

/** Such a condition asks for maintenance, and ends with it. */
const ASKS_FOR_WORK = /Required|Needed|Scheduled|Deprecated|Pending/;

/** k8s.io/api at 10b39a39b, for 1.37: an administrator's record of the maintenance itself, and no word on health. */
const TELLS_OF_WORK = ["MaintenancePlanned", "MaintenanceInProgress", "DrainInProgress", "Drained"];

/** Whether most of the other nodes that have this condition report the same. */
function isUsual(state: ClusterState, node: Node, { type, status }: NodeCondition): boolean {
  const others = state.all("Node").flatMap(({ name, conditions }) => (name === node.name ? [] : conditions));
  const reports = others.filter((other) => other.type === type);
  return 2 * reports.filter((other) => other.status === status).length > reports.length;
}

/**
 * A change is bad unless it is a recovery: by the condition's name or, where that says nothing, because the node is now
 * as the others are. Problem detectors add theirs as False.
 */
function hasTurnedBad(state: ClusterState, node: Node, condition: NodeCondition, before: string | undefined): boolean {
  const { type, status } = condition;
  if (type === "Ready" || status === before || TELLS_OF_WORK.includes(type)) return false;
  if (GOOD_WHEN_TRUE.test(type)) return status !== "True";
  if (BAD_WHEN_TRUE.test(type) || ASKS_FOR_WORK.test(type)) return status !== "False";
  if (status === "False" && isUsual(state, node, condition)) return false;
  return before !== "Unknown" && (before !== undefined || status === "True");
}

export const conditions: ReturnGate = {
  name: "conditions",
  problem({ state }, { before, live }) {
    const bad = live.conditions.filter((condition) =>
      hasTurnedBad(state, live, condition, before.conditions[condition.type]),
    );
    const named = bad.map(({ type, status, reason }) => `${type}=${status}${reason ? ` (${reason})` : ""}`);
    return bad.length > 0 ? `${live.name} has ${listed(named)}, which it did not have before.` : undefined;
  },
};
