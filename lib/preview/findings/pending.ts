import { workloadName } from "@/lib/cluster/workloads";
import { withFate, type Hindrance } from "../outcomes/moves";
import { goesDown } from "../outcomes/readiness";
import type { Simulation } from "../simulate/simulation";
import { hasAutoscaler } from "./autoscaler";
import { causeOfNoNode, describeNoNode } from "./no-node";
import { describeObstacle } from "./not-recreated";
import { costTo, hasLastingName, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

const causeOf = (why: Hindrance): string => (why.reason === "no-node" ? causeOfNoNode(why.explanation) : why.reason);

/** A replacement that finds no node, or is never created. It is a risk where that costs a Ready replica for good, or the last one. */
export function pending({ state, moves, impacts }: Simulation): RuleFinding[] {
  const groups = byWorkload(withFate(moves, "pending"), (move) => `${causeOf(move.fate.why)} ${move.untilNodeReturns}`);
  return groups.map((about): RuleFinding => {
    const [{ pod, node, workload, fate, untilNodeReturns }] = about;
    const { why } = fate;
    const impact = impacts.get(workload.uid);
    const down = impact !== undefined && goesDown(impact);
    const harmful = down || (impact !== undefined && impact.after < impact.now);
    const { detail, ...wayOut } =
      why.reason === "no-node" ? describeNoNode(why.explanation) : describeObstacle(why, pod);
    const finding = {
      severity: harmful ? "risk" : "info",
      cause: `${causeOf(why)} ${down ? "down" : "serving"}`,
      subject: hasLastingName(workload) && about.length === 1 ? pod.name : undefined,
      detail: impact ? `${detail} ${costTo(impact)}` : detail,
      ...wayOut,
      about,
    } as const;
    const named = podsNamed(about);
    if (untilNodeReturns)
      return { ...finding, code: "pending-until-return", title: `${named} will be Pending until ${node} returns.` };
    if (why.reason !== "no-node")
      return { ...finding, code: "not-recreated", title: `${named} will not be recreated.` };
    if (!why.explanation.newNode || !hasAutoscaler(state))
      return { ...finding, code: "stranded", title: `${named} will stay Pending.` };
    return {
      ...finding,
      code: "needs-new-node",
      title: `${named} will need a new node.`,
      remedy: `An autoscaler is present and may add one like ${why.explanation.newNode.like}, if its limits allow. Add the node first to spare ${workloadName(workload)} the wait.`,
    };
  });
}
