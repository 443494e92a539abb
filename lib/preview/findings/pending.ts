import { say, type Message } from "@/lib/api/message";
import { describeGroup, nodeGroups } from "@/lib/cluster/node-groups/list";
import { zoneOf } from "@/lib/cluster/nodes";
import type { Pod } from "@/lib/cluster/objects";
import { operatorOf } from "@/lib/cluster/operators/list";
import type { Explanation } from "@/lib/scheduler/explain";
import { wantsNode } from "@/lib/scheduler/filters/node-affinity";
import { fitsNodeLike } from "@/lib/scheduler/new-nodes";
import { byWorkload, withFate, type WhyPending } from "../outcomes/moves";
import { goesDown } from "../outcomes/readiness";
import type { Simulation } from "../simulate/simulation";
import { modelTiers } from "../what-if/models";
import { causeOfNoNode, describeNoNode } from "./no-node";
import { describeNotCreated } from "./not-recreated";
import { atCostTo, hasLastingName, podsNamed } from "./phrases";
import type { Breaches, Wording } from "./rule";

const causeOf = (why: WhyPending): string => (why.reason === "no-node" ? causeOfNoNode(why.explanation) : why.reason);

/** A replacement that finds no node, or is never created. It is only a note where the workload is no worse off. */
export function pending(breaches: Breaches, simulation: Simulation): Wording[] {
  const { moves, impacts } = simulation;
  return byWorkload(withFate(moves, "pending"), (move) => `${causeOf(move.fate.why)} ${move.untilNodeReturns}`).map(
    (about) => {
      const [{ pod, node, workload, fate, untilNodeReturns }] = about;
      const { why } = fate;
      const impact = impacts.get(workload.uid);
      const { detail, ...wayOut } =
        why.reason === "no-node" ? describeStranding(simulation, pod, why.explanation) : describeNotCreated(why, pod);
      const [code, outcome] = untilNodeReturns
        ? (["pending-until-return", say`be Pending until ${{ node }} returns`] as const)
        : why.reason === "no-node"
          ? (["stranded", say`stay Pending`] as const)
          : (["not-recreated", say`not be recreated`] as const);
      return {
        ...wayOut,
        code,
        cause: `${causeOf(why)} ${impact && goesDown(impact) ? "down" : "serving"}`,
        subject: hasLastingName(workload) && about.length === 1 ? pod.name : undefined,
        title: say`${podsNamed(about)} will ${outcome}.`,
        detail: atCostTo(impact, detail),
        explains: breaches.shortfallOf(workload),
        about,
      };
    },
  );
}

/** It suggests a node of a kind that stays, and says why no autoscaler adds one. */
function describeStranding(
  simulation: Simulation,
  pod: Pod,
  explanation: Explanation,
): { detail: Message; remedy: Message } {
  const { after, histories } = simulation;
  const waiting = histories.lastOf(pod);
  // At the end of a roll the pod has its place again, and only the explanation knows what it lacked meanwhile.
  const model =
    explanation.newNode && !simulation.comeBack
      ? modelTiers(simulation, [waiting])
          .flat()
          .find((one) => fitsNodeLike(after, waiting, one))
      : undefined;
  const { detail, remedy } = describeNoNode({
    ...explanation,
    newNode: simulation.comeBack ? explanation.newNode : model && { like: model.name, zone: zoneOf(model) },
  });
  const full = nodeGroups(after).filter(
    ({ models, members }) =>
      models.length === 0 && (members.length === 0 || members.some((node) => wantsNode(waiting, node))),
  );
  const byOperator = operatorOf(pod)?.whilePending?.(pod);
  return {
    detail: say`${detail}${full.slice(0, 3).flatMap((group) => say` ${describeGroup(group)}`)}`,
    remedy: byOperator ? [byOperator] : remedy,
  };
}
