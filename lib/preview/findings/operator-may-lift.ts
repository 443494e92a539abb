import type { OwnerRef } from "@/lib/cluster/objects";
import { selecting } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { builtInKind, workloadController, workloadName } from "@/lib/cluster/workloads";
import { isSurelyBlocked, withFate, type Move } from "../outcomes/moves";
import type { Prediction } from "../prediction";
import { byWorkload, type RuleFinding } from "./rule-finding";
import { operatedBy } from "@/lib/cluster/operators/list";

function operatorOf(state: ClusterState, { pod, workload }: Move): OwnerRef | undefined {
  const budgets = selecting(state, "PodDisruptionBudget", pod);
  const owners = [workload, workloadController(state, workload)?.owner, ...budgets.map(({ owner }) => owner)];
  return owners.find((owner) => owner && owner.kind !== "Pod" && owner.kind !== "CronJob" && !builtInKind(owner));
}

/** Some operators block evictions on purpose, and move their pods themselves once a drain asks. */
export function operatorMayLift({ state, moves }: Prediction): RuleFinding[] {
  const refused = withFate(moves, "blocked").filter(
    ({ fate: { why } }) => why.reason === "budget" || (why.reason === "refused" && why.refusal.cause === "admission"),
  );
  const unread = refused.filter((move) => isSurelyBlocked(move) && !operatedBy(state, move.pod));
  return byWorkload(unread).flatMap((about): RuleFinding[] => {
    const operator = operatorOf(state, about[0]);
    if (!operator) return [];
    return [
      {
        code: "operator-may-lift",
        severity: "info",
        title: `An operator may let ${workloadName(about[0].workload)} go once the drain starts.`,
        detail: `${operator.kind} ${operator.name} manages it. Some operators take the cordon or the refused eviction as their signal to move a pod, which a preview cannot see.`,
        remedy: "If its documentation says so, accept the blocker: the run keeps asking.",
        about,
      },
    ];
  });
}
