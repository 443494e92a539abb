import type { WorkloadRef } from "@/lib/api/common";
import type { Group } from "@/lib/api/group";
import { budgetStatus } from "@/lib/cluster/budgets";
import { addedBy, isAutoscaled } from "@/lib/cluster/new-nodes";
import { nodeGroups } from "@/lib/cluster/node-groups/list";
import type { NodeGroup } from "@/lib/cluster/node-groups/node-group";
import type { Node } from "@/lib/cluster/objects";
import { selecting } from "@/lib/cluster/pods";
import type { Simulation } from "../simulate/simulation";
import { byWorkload, withFate, type Move } from "./moves";
import { goesDown } from "./readiness";

/** Replacements of one workload that have no place but on a node that an autoscaler has yet to add. */
export interface NodeNeed {
  workload: WorkloadRef;
  about: Group<Move>;
  target: Node;
  group: NodeGroup;
  serves: boolean;
  /** If the node never comes. */
  isDownWithout: boolean;
}

export function nodeNeedsOf(simulation: Simulation): NodeNeed[] {
  const { state, after, moves, histories, impacts } = simulation;
  const landed = withFate(moves, "moves").flatMap((move) => {
    const node = after.get("Node", move.fate.node);
    return node && isAutoscaled(node) ? [{ ...move, target: node }] : [];
  });
  if (landed.length === 0) return [];
  const added = after.all("Node").filter(isAutoscaled).length;
  const hadNoOther = ({ pod }: Move): boolean => {
    const { unschedulable, placed } = histories.of(histories.lastOf(pod));
    return unschedulable !== undefined || (placed?.feasible ?? 0) <= added;
  };
  return byWorkload(landed).flatMap((about) => {
    const [{ workload, target }] = about;
    const group = nodeGroups(state).find(({ name }) => name === addedBy(target));
    if (!group || !about.some(hadNoOther)) return [];
    const serves = Boolean(impacts.get(workload.uid)?.now);
    return { workload, about, target, group, serves, isDownWithout: isDownWithoutNode(simulation, about) };
  });
}

/** The careful pace, a budget and a surge each keep a replica until another is Ready, however long that takes. */
function isDownWithoutNode({ state, options, impacts }: Simulation, about: Group<Move>): boolean {
  const [{ pod, workload, surged }] = about;
  const impact = impacts.get(workload.uid);
  if (!impact || impact.now === 0) return false;
  if (goesDown(impact)) return true;
  const budgets = options.disableEviction ? [] : selecting(state, "PodDisruptionBudget", pod);
  const isHeld = surged || budgets.some((budget) => budgetStatus(state, budget).desiredHealthy > 0);
  return options.pace === "fast" && !isHeld && about.length >= impact.now;
}
