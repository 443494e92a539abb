import { count, listed } from "@/lib/api/common";
import { budgetStatus, judgeEviction } from "@/lib/cluster/budgets";
import { isDaemon, isFinished, isMirror, selecting } from "@/lib/cluster/pods";
import { distinct, groups } from "@/lib/api/group";
import { interrupted } from "../outcomes/moves";
import type { Prediction } from "../prediction";
import type { Simulation } from "../simulate/simulation";
import { ruleOf } from "./budget-blocks";
import { agreeing, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

/** A budget would have held where it refuses now, or where the drain takes more at once than it spares. */
export function budgetBypassed({ state, options, moves, impacts }: Simulation): RuleFinding[] {
  if (!options.disableEviction) return [];
  const covered = interrupted(moves).flatMap((move) =>
    selecting(state, "PodDisruptionBudget", move.pod).map((budget) => ({ ...move, budget })),
  );
  return groups(covered, ({ budget }) => budget.key).flatMap((about): RuleFinding[] => {
    const [{ budget }] = about;
    const { allowed } = budgetStatus(state, budget);
    const affected = distinct(about.flatMap(({ workload }) => impacts.get(workload.uid) ?? []));
    const away = affected.reduce((sum, { now, lowest }) => sum + now - lowest, 0);
    if (away <= allowed && about.every(({ pod }) => judgeEviction(state, pod).allowed)) return [];
    return [
      {
        code: "budget-bypassed",
        severity: "risk",
        cause: budget.key,
        subject: budget.name,
        title: `Budget ${budget.key} is bypassed.`,
        detail: `With ${ruleOf(budget)} it allows ${count(allowed, "eviction")} now, and would have held ${listed(about.map(({ pod }) => pod.name))} back. A deletion does not ask it.`,
        remedy: "Leave --disable-eviction out, or ask the budget's owner first.",
        about,
      },
    ];
  });
}

export function graceShortened({ options: { gracePeriodSeconds = -1 }, moves }: Simulation): RuleFinding[] {
  if (gracePeriodSeconds < 0) return [];
  const cut = interrupted(moves).filter(({ pod }) => pod.spec.gracePeriodSeconds > gracePeriodSeconds);
  return byWorkload(cut).map((about) => ({
    code: "grace-shortened",
    severity: "risk",
    title: `${podsNamed(about)} may be killed before ${agreeing(about, "it has", "they have")} shut down.`,
    detail: `The grace period of ${listed(about.map(({ pod }) => pod.name))} is cut from ${about[0].pod.spec.gracePeriodSeconds}s to ${gracePeriodSeconds}s.`,
    remedy: "Leave --grace-period out, and each pod gets its own.",
    about,
  }));
}

export function nothingSelected({ options: { podSelector }, moves, nodes }: Prediction): RuleFinding[] {
  if (!podSelector || moves.some(({ fate }) => fate.outcome !== "stays")) return [];
  const left = moves.filter(({ pod }) => !isDaemon(pod) && !isMirror(pod) && !isFinished(pod));
  if (left.length === 0) return [];
  return [
    {
      code: "nothing-selected",
      severity: "risk",
      cause: podSelector,
      title: "Nothing would be drained.",
      detail: `The pod selector ${podSelector} matches no pod that a drain takes. ${listed(nodes)} would be cordoned but not empty: ${count(left.length, "pod stays", "pods stay")}.`,
      remedy: "Correct --pod-selector, or leave it out.",
      about: [],
    },
  ];
}
