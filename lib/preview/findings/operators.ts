import { say } from "@/lib/api/message";
import type { OwnerRef } from "@/lib/cluster/objects";
import { operatedBy, operatorOf } from "@/lib/cluster/operators/list";
import { selecting } from "@/lib/cluster/pods";
import { workloadController, workloadName } from "@/lib/cluster/workloads";
import { byWorkload, isSurelyBlocked, mayBeLifted } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { kubectl, podsNamed } from "./phrases";
import type { Rule, Wording } from "./rule";

/** A rule about blocked pods, with the operator's own reason and remedy in place of a change that it would undo. */
export const mindingOperators =
  (rule: Rule): Rule =>
  (breaches, simulation) =>
    rule(breaches, simulation).map((wording) => {
      const [first] = wording.explains ?? [];
      if (first?.kind !== "blocked" || !first.reaction) return wording;
      const { pod, why, reaction } = first;
      const refusal = why.reason === "refused" ? why.refusal.message : undefined;
      const isItsOwn = refusal === reaction.says;
      if (refusal && reaction.step !== "refuse" && !isItsOwn && !operatorOf(pod)?.signal?.test(refusal)) return wording;
      return {
        ...wording,
        detail: refusal && !isItsOwn ? say`${reaction.says} ${wording.detail}` : say`${reaction.says}`,
        remedy: reaction.remedy ?? wording.remedy,
        command: reaction.command && kubectl(pod, ...reaction.command),
        isUntried: false,
        option: undefined,
      };
    });

/** What the replica counts do not show: a machine that is shut down, and a leader that goes without handing over. */
export const operatorHarms: Rule = (breaches, { state }) => [
  ...byWorkload(breaches.of("unreplaced")).flatMap((about): Wording[] => {
    const [{ pod, workload }] = about;
    const { loss, remedy = "" } = operatorOf(pod)?.ending?.(operatedBy(state, pod)) ?? {};
    const title = say`${workloadName(workload)} is shut down.`;
    const explains = [...about, ...breaches.shortfallOf(workload)];
    return loss ? [{ code: "outage", cause: "shut-down", title, detail: say`${loss}`, remedy, explains, about }] : [];
  }),
  ...byWorkload(breaches.of("fails-over")).map((explains): Wording => ({
    code: "outage",
    cause: "failover",
    title: say`${workloadName(explains[0].workload)} has no leader for a while.`,
    detail: "No budget holds its leader until the role has moved, so a standby takes over only after it has stopped.",
    remedy: "Switch over to a standby on another node first.",
    explains,
  })),
];

export const operatorMoves: Rule<Prediction> = (_, { moves }) =>
  byWorkload(moves.filter(({ operatorSays, taken }) => operatorSays && taken)).map((about) => ({
    code: "operator-moves",
    title: say`${podsNamed(about)} goes when its operator lets it.`,
    detail: say`${about[0].operatorSays} The run keeps asking until then.`,
    remedy: "Nothing to do, if the operator is running.",
    about,
  }));

/** Some operators block evictions on purpose, and move their pods themselves once a drain asks. */
export const operatorMayLift: Rule<Prediction> = (_, { state, moves }) =>
  byWorkload(
    moves.filter((move) => isSurelyBlocked(move) && mayBeLifted(move.fate) && !operatedBy(state, move.pod)),
  ).flatMap((about) => {
    const [{ pod, workload }] = about;
    const budgets = selecting(state, "PodDisruptionBudget", pod);
    const owners = [workload, workloadController(state, workload)?.owner, ...budgets.map(({ owner }) => owner)];
    const operator = owners.find((owner) => owner && isCustom(owner));
    if (!operator) return [];
    return {
      code: "operator-may-lift",
      title: say`An operator may let ${workloadName(workload)} go once the drain starts.`,
      detail: say`${operator.kind} ${operator.name} manages it. Some operators take the cordon or the refused eviction as their signal to move a pod, which a preview cannot see.`,
      remedy: "If its documentation says so, accept the blocker: the run keeps asking.",
      about,
    };
  });

/** Kubernetes' own groups of workloads have no dot in their names. */
const isCustom = ({ apiVersion }: OwnerRef): boolean => apiVersion.includes(".");
