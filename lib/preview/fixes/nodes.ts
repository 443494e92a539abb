import type { Code } from "@/lib/api/finding-codes";
import { count, listed } from "@/lib/api/common";
import type { AddedNodes, FixStep } from "@/lib/api/what-if";
import { formatAmount } from "@/lib/cluster/quantity";
import type { ClusterState } from "@/lib/cluster/state";
import type { Fixer } from "./fixer";

/** The findings that a lack of room can be the cause of. */
export const ABOUT_ROOM: readonly Code[] = [
  "stranded",
  "needs-new-node",
  "new-node",
  "pending-until-return",
  "not-recreated",
  "budget-blocks",
  "held-by-pace",
  "preemption",
];

export function addingNodes(state: ClusterState, addNodes: AddedNodes[]): FixStep {
  const amount = (resource: string): string =>
    formatAmount(
      resource,
      addNodes.reduce((sum, { like, count }) => sum + count * (state.get("Node", like)?.allocatable[resource] ?? 0), 0),
    );
  return {
    title: `Add ${listed(
      addNodes.map(({ like, count: nodes }) => `${count(nodes, "node")} like ${like}`),
      8,
    )}`,
    cost: `It adds ${amount("cpu")} CPU and ${amount("memory")} of memory.`,
    assume: { addNodes },
  };
}

export const nodeFixes: Fixer = ({ code }, { prediction, nodes }) =>
  ABOUT_ROOM.includes(code) && nodes.length > 0 ? [addingNodes(prediction.state, nodes)] : [];
