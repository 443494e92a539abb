import type { Verdict, WorkloadRef } from "@/lib/api/common";
import type { Finding, WorkloadImpact } from "@/lib/api/preview";
import { budgetStatus } from "@/lib/cluster/budgets";
import { byKey } from "@/lib/cluster/objects";
import { selecting } from "@/lib/cluster/pods";
import { labelValue } from "@/lib/cluster/selector";
import { podsOfWorkload, workloadController } from "@/lib/cluster/workloads";
import { ruleOf } from "./findings/budget-blocks";
import { CODES } from "./findings/codes";
import { idOf, workloadsOf, type Draft } from "./findings/draft";
import { distinct } from "./group";
import type { Impact } from "./impacts";
import { secondsOf } from "./readiness";
import type { Question } from "./setting";

function contactOf({ state, setting: { ownerLabel } }: Question, workload: WorkloadRef): string {
  if (!ownerLabel) return workload.namespace;
  const labelled = [
    workloadController(state, workload),
    ...podsOfWorkload(state, workload).toSorted(byKey),
    state.get("Namespace", workload.namespace),
  ];
  return labelled.map((object) => object && labelValue(object.labels, ownerLabel)).find(Boolean) ?? workload.namespace;
}

export function findingOf(question: Question, draft: Draft): Finding {
  const { code, severity, title, detail, remedy, command, option, about } = draft;
  const workloads = workloadsOf(draft);
  return {
    id: idOf(draft),
    code,
    severity,
    title,
    message: `${title} ${detail}`,
    remedy,
    command,
    option,
    acceptable: option === undefined || option === "surge",
    workloads,
    // Replacements that a roll moves again have names that only the simulation knows.
    pods: distinct(about.flatMap(({ pod }) => (question.state.get("Pod", pod.key) ? [pod.key] : []))),
    contacts: distinct(workloads.map((workload) => contactOf(question, workload))),
  };
}

export function workloadImpactOf(question: Question, impact: Impact): WorkloadImpact {
  const { state } = question;
  const { workload, now, lowest, after, outageMs, pendingReplacements, surge, whyNoSurge } = impact;
  const budgets = distinct(
    podsOfWorkload(state, workload).flatMap((pod) => selecting(state, "PodDisruptionBudget", pod)),
  );
  return {
    workload,
    contact: contactOf(question, workload),
    readyNow: now,
    readyLowest: lowest,
    readyAfter: after,
    outageSeconds: now > 0 && after === 0 ? null : secondsOf(outageMs),
    pendingReplacements,
    budgets: budgets
      .sort(byKey)
      .map((budget) => ({ name: budget.name, rule: ruleOf(budget), allowed: budgetStatus(state, budget).allowed })),
    surge,
    whyNoSurge,
  };
}

export const alarms = (drafts: readonly Draft[]): Draft[] => drafts.filter(({ severity }) => severity !== "info");

export function verdictOf(drafts: readonly Draft[]): Verdict {
  if (drafts.some(({ severity }) => severity === "blocker")) return "blocked";
  return alarms(drafts).length > 0 ? "risky" : "safe";
}

/** The risks and blockers in a few words each, gravest first. */
export function headlines(drafts: readonly Draft[]): string[] {
  const raised = alarms(drafts);
  return distinct(Object.values(CODES)).flatMap((headline) => {
    const subjects = raised.flatMap((draft) =>
      CODES[draft.code] === headline ? [draft.subject ?? draft.about[0]?.workload.name ?? ""] : [],
    );
    return headline && subjects.length > 0 ? [headline(distinct(subjects))] : [];
  });
}
