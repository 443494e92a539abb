import { isOneOff } from "@/lib/cluster/completion";
import { operatedBy, operatorOf, whySpared } from "@/lib/cluster/operators/list";
import { workloadName } from "@/lib/cluster/workloads";
import { interrupted, isSurelyBlocked, type Move } from "../outcomes/moves";
import type { Prediction } from "../prediction";
import type { Simulation } from "../simulate/simulation";
import { kubectl, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

type Rule = (simulation: Simulation) => RuleFinding[];

/** The operator's own reason and remedy, in place of a change that it would undo. */
function blocked(finding: RuleFinding, move: Move): RuleFinding[] {
  const { pod, fate, reaction } = move;
  if (!isSurelyBlocked(move)) return [];
  const refusal = fate.outcome === "blocked" && fate.why.reason === "refused" ? fate.why.refusal : undefined;
  const isItsOwn = refusal?.message === reaction?.says;
  const isOthers =
    refusal && reaction?.step !== "refuse" && !isItsOwn && !operatorOf(pod)?.signal?.test(refusal.message);
  if (!reaction || isOthers) return [finding];
  return [
    {
      ...finding,
      detail: isItsOwn
        ? reaction.says
        : `${reaction.says} ${finding.code === "budget-blocks" ? "" : finding.detail}`.trim(),
      remedy: reaction.remedy ?? finding.remedy,
      command: reaction.command && kubectl(pod, ...reaction.command),
      option: undefined,
    },
  ];
}

function revised({ state, moves, options }: Simulation, finding: RuleFinding): RuleFinding[] {
  const { code, about } = finding;
  const pod = about[0]?.pod;
  const operator = pod && operatorOf(pod);
  const move = operator && moves.find((one) => one.pod === pod);
  if (!move) return [finding];
  if (code === "budget-blocks" || code === "eviction-refused") return blocked(finding, move);
  if (code !== "outage" && code !== "pending-until-return" && code !== "stranded") return [finding];
  const spared = !options.disableEviction && whySpared(state, move.pod, code === "stranded");
  if (spared) return [{ ...finding, severity: "info", detail: spared, remedy: "Nothing to do.", option: undefined }];
  return [{ ...finding, remedy: (code !== "outage" && operator.whilePending?.(move.pod)) || finding.remedy }];
}

/** A rule whose findings about an operator's pods take that operator into account. */
export const mindingOperators =
  (rule: Rule): Rule =>
  (simulation) =>
    rule(simulation).flatMap((finding) => revised(simulation, finding));

/** What the replica counts do not show: a machine that is shut down, and a leader that goes without handing over. */
export function operatorHarms({ state, moves, histories }: Simulation): RuleFinding[] {
  return byWorkload(interrupted(moves).filter(({ pod }) => operatedBy(state, pod))).flatMap((about): RuleFinding[] => {
    const [{ pod, workload }] = about;
    const finding = { code: "outage", severity: "risk", about } as const;
    const { loss, remedy = "" } = (isOneOff(state, pod) && operatorOf(pod)?.ending?.(operatedBy(state, pod))) || {};
    if (loss)
      return [
        { ...finding, cause: "shut-down", title: `${workloadName(workload)} is shut down.`, detail: loss, remedy },
      ];
    if (!about.some((move) => histories.of(move.pod)["fails-over"])) return [];
    return [
      {
        ...finding,
        cause: "failover",
        title: `${workloadName(workload)} has no leader for a while.`,
        detail:
          "No budget holds its leader until the role has moved, so a standby takes over only after it has stopped.",
        remedy: "Switch over to a standby on another node first.",
      },
    ];
  });
}

export const operatorMoves = ({ moves }: Prediction): RuleFinding[] =>
  byWorkload(moves.filter(({ operatorSays, taken }) => operatorSays && taken)).map((about) => ({
    code: "operator-moves",
    severity: "info",
    title: `${podsNamed(about)} goes when its operator lets it.`,
    detail: `${about[0].operatorSays} The run keeps asking until then.`,
    remedy: "Nothing to do, if the operator is running.",
    about,
  }));
