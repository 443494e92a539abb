import type { Verdict, WorkloadRef } from "@/lib/api/common";
import type { Finding, WorkloadImpact } from "@/lib/api/preview";
import { budgetStatus } from "@/lib/cluster/budgets";
import { byKey } from "@/lib/cluster/objects";
import { selecting } from "@/lib/cluster/pods";
import { labelValue } from "@/lib/cluster/selector";
import { podsOfWorkload, workloadController } from "@/lib/cluster/workloads";
import { ruleOf } from "../findings/budget-blocks";
import { CODES, type Code } from "../findings/codes";
import { idOf, workloadsOf, type RuleFinding } from "../findings/rule-finding";
import { distinct } from "@/lib/api/group";
import type { Impact } from "../outcomes/impacts";
import { secondsOf } from "../outcomes/readiness";
import type { Question } from "../question";

export function contactOf({ state, config: { ownerLabel } }: Question, workload: WorkloadRef): string {
  if (!ownerLabel) return workload.namespace;
  const labelled = [
    workloadController(state, workload),
    ...podsOfWorkload(state, workload).toSorted(byKey),
    state.get("Namespace", workload.namespace),
  ];
  return labelled.map((object) => object && labelValue(object.labels, ownerLabel)).find(Boolean) ?? workload.namespace;
}

const ACCEPTED_BY: Partial<Record<Code, Finding["acceptedBy"]>> = {
  "budget-bypassed": "disableEviction",
  "grace-shortened": "gracePeriodSeconds",
  "nothing-selected": "podSelector",
};

export function findingOf(question: Question, finding: RuleFinding): Finding {
  const { code, severity, title, detail, remedy, command, option, about } = finding;
  const workloads = workloadsOf(finding);
  return {
    id: idOf(finding),
    code,
    severity,
    title,
    message: `${title} ${detail}`,
    remedy,
    command,
    option,
    acceptable: code !== "surge-forbidden" && (option === undefined || option === "surge"),
    acceptedBy: ACCEPTED_BY[code],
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

export const alarms = (findings: readonly RuleFinding[]): RuleFinding[] =>
  findings.filter(({ severity }) => severity !== "info");

export function verdictOf(findings: readonly RuleFinding[]): Verdict {
  if (findings.some(({ severity }) => severity === "blocker")) return "blocked";
  return alarms(findings).length > 0 ? "risky" : "safe";
}

/** The risks and blockers in a few words each, gravest first. */
export function headlines(findings: readonly RuleFinding[]): string[] {
  const raised = alarms(findings);
  return distinct(Object.values(CODES)).flatMap((headline) => {
    const subjects = raised.flatMap((finding) =>
      CODES[finding.code] === headline ? [finding.subject ?? finding.about[0]?.workload.name ?? ""] : [],
    );
    return headline && subjects.length > 0 ? [headline(distinct(subjects))] : [];
  });
}
