import { newNode } from "./new-node";
import { describeGroup, nodeGroups } from "@/lib/cluster/node-groups/list";
import { zoneOf } from "@/lib/cluster/nodes";
import type { Explanation } from "@/lib/scheduler/explain";
import { wantsNode } from "@/lib/scheduler/filters/node-affinity";
import { fitsNodeLike } from "@/lib/scheduler/new-nodes";
import { withFate, type Hindrance, type Move } from "../outcomes/moves";
import { goesDown } from "../outcomes/readiness";
import type { Simulation } from "../simulate/simulation";
import { modelTiers } from "../what-if/models";
import { causeOfNoNode, describeNoNode } from "./no-node";
import { describeObstacle } from "./not-recreated";
import { costTo, hasLastingName, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

const causeOf = (why: Hindrance): string => (why.reason === "no-node" ? causeOfNoNode(why.explanation) : why.reason);

/** Replacements that find no place among the nodes that there are. */
export const pending = (simulation: Simulation): RuleFinding[] => [...unplaced(simulation), ...newNode(simulation)];

/** A replacement that finds no node, or is never created. It is a risk where that costs a Ready replica for good, or the last one. */
function unplaced(simulation: Simulation): RuleFinding[] {
  const { moves, impacts } = simulation;
  const groups = byWorkload(withFate(moves, "pending"), (move) => `${causeOf(move.fate.why)} ${move.untilNodeReturns}`);
  return groups.map((about): RuleFinding => {
    const [{ pod, node, workload, fate, untilNodeReturns }] = about;
    const { why } = fate;
    const impact = impacts.get(workload.uid);
    const down = impact !== undefined && goesDown(impact);
    const harmful = down || (impact !== undefined && impact.after < impact.now);
    const { detail, ...wayOut } =
      why.reason === "no-node" ? describeStranding(simulation, about[0], why.explanation) : describeObstacle(why, pod);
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
    if (why.reason !== "no-node") {
      const remedy = `${finding.remedy}${why.reason === "quota" ? " More nodes would not help." : ""}`;
      return { ...finding, remedy, code: "not-recreated", title: `${named} will not be recreated.` };
    }
    return { ...finding, code: "stranded", title: `${named} will stay Pending.` };
  });
}

/** It suggests a node of a kind that stays, and says why no autoscaler adds one. */
function describeStranding(
  simulation: Simulation,
  { pod }: Move,
  explanation: Explanation,
): Pick<RuleFinding, "detail" | "remedy"> {
  const { after, histories } = simulation;
  const waiting = histories.lastOf(pod);
  const model =
    explanation.newNode &&
    modelTiers(simulation, [waiting])
      .flat()
      .find((one) => fitsNodeLike(after, waiting, one));
  const { detail, remedy } = describeNoNode({
    ...explanation,
    newNode: model && { like: model.name, zone: zoneOf(model) },
  });
  const full = nodeGroups(after).filter(
    ({ models, members }) =>
      models.length === 0 && (members.length === 0 || members.some((node) => wantsNode(waiting, node))),
  );
  return { detail: [detail, ...full.slice(0, 3).map(describeGroup)].join(" "), remedy };
}
