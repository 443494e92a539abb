import { workloadName } from "@/lib/cluster/workloads";
import { interrupted, type Move } from "../outcomes/moves";
import type { PodHistories } from "../outcomes/pod-histories";
import type { Simulation } from "../simulate/simulation";
import { costTo } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";
import { isOneOff, runsToCompletion } from "@/lib/cluster/completion";

const CAUSES = {
  "dead-node": ["Its replacement lands on a node that is unreachable.", "Cordon or repair the unreachable node first."],
  "template-unready": [
    "Its replacement comes from a template whose pods do not become Ready.",
    "Repair or roll back its template first.",
  ],
  "namespace-terminating": [
    "Its namespace is being deleted, so nothing replaces it.",
    "Wait for the deletion to finish.",
  ],
  "not-wanted": ["Its controller wants no pod in its place.", "Let its rollout or scale-down finish first."],
  held: ["A pod that is stopped is not replaced by a Ready one.", "Remove the blocker first."],
} as const;

function causeOf(histories: PodHistories, moves: readonly Move[]): keyof typeof CAUSES {
  for (const { pod, fate } of moves) {
    const unready = histories.of(histories.lastOf(pod))["never-ready"];
    if (unready) return unready.why;
    const ending = fate.outcome === "gone" ? fate.why?.reason : undefined;
    if (ending === "namespace-terminating" || ending === "not-wanted") return ending;
  }
  return "held";
}

/** A workload that ends with fewer Ready replicas for a reason that no other finding gives. */
export function fewerReplicas({ state, moves, impacts, histories, bystanders }: Simulation): RuleFinding[] {
  return byWorkload(interrupted(moves)).flatMap((about): RuleFinding[] => {
    const [{ workload }] = about;
    const impact = impacts.get(workload.uid);
    if (!impact || impact.after >= impact.now || about.some(({ pod }) => runsToCompletion(pod) || isOneOff(state, pod)))
      return [];
    const explained =
      about.some(({ fate, untilNodeReturns }) =>
        fate.outcome === "gone" ? fate.why?.reason === "no-owner" : fate.outcome === "pending" && !untilNodeReturns,
      ) ||
      about.some(({ pod }) => histories.volumeAwaitedBy(pod)) ||
      bystanders.some((bystander) => bystander.workload.uid === workload.uid);
    if (explained) return [];
    const cause = causeOf(histories, about);
    const [detail, remedy] = CAUSES[cause];
    const title = `${workloadName(workload)} does not come back in full.`;
    return [
      {
        code: "fewer-replicas",
        severity: "risk",
        cause: `${cause} ${impact.lowest === 0 ? "down" : "serving"}`,
        title,
        detail: `${detail} ${costTo(impact)}`,
        remedy,
        about,
      },
    ];
  });
}
