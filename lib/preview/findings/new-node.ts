import { roughly } from "@/lib/api/markdown";
import { budgetStatus } from "@/lib/cluster/budgets";
import { addedBy, isAutoscaled, modelName } from "@/lib/cluster/new-nodes";
import { describeGroup, nodeGroups } from "@/lib/cluster/node-groups/list";
import { selecting } from "@/lib/cluster/pods";
import { workloadName } from "@/lib/cluster/workloads";
import type { Group } from "@/lib/api/group";
import { withFate, type Move } from "../outcomes/moves";
import { goesDown } from "../outcomes/readiness";
import type { Simulation } from "../simulate/simulation";
import { capitalised, podsNamed, roughDuration } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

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

/** A cloud can be out of machines, so an outcome that depends on a new node is always told as that. */
export function newNode(simulation: Simulation): RuleFinding[] {
  const { state, after, moves, histories, impacts, options } = simulation;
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
  return byWorkload(landed).flatMap((about): RuleFinding[] => {
    const [{ workload, target }] = about;
    const group = nodeGroups(state).find(({ name }) => name === addedBy(target));
    if (!group || !about.some(hadNoOther)) return [];
    const name = workloadName(workload);
    const down = isDownWithoutNode(simulation, about);
    const isLate = group.startMs > options.recoveryTimeoutSeconds * 1000;
    const detail = [
      `No node has room, and ${group.autoscaler} ${group.confirmed ? "should" : "may"} add one like ${modelName(target)}, in ${roughDuration(group.startMs)}.`,
      describeGroup(group),
      down
        ? `If the node never comes, ${name} stays down.`
        : `If the node never comes, ${name} ${impacts.get(workload.uid)?.now ? "keeps serving" : "is no worse off"}, but the drain does not succeed.`,
      ...(isLate ? [`The run waits only ${roughly(options.recoveryTimeoutSeconds)} for it.`] : []),
    ].join(" ");
    const addFirst = "add the node first.";
    return [
      {
        code: group.confirmed ? "new-node" : "needs-new-node",
        severity: down || (!group.confirmed && impacts.get(workload.uid)?.now) ? "risk" : "info",
        cause: down ? "down" : "serving",
        title: `${podsNamed(about)} will need a new node.`,
        detail,
        remedy: group.confirmed
          ? `To depend on no autoscaler, ${addFirst}`
          : `${capitalised(addFirst)} If the autoscaler does grow that pool, start Sluice with --autoscaled POOL=MAX.`,
        about,
      },
    ];
  });
}
