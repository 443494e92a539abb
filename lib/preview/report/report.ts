import type { Code } from "@/lib/api/finding-codes";
import { withSize } from "@/lib/api/acceptance";
import { count, type WorkloadRef } from "@/lib/api/common";
import { distinct } from "@/lib/api/group";
import { textOf } from "@/lib/api/message";
import type { Finding, RollPlan, WorkloadImpact } from "@/lib/api/preview";
import { budgetStatus } from "@/lib/cluster/budgets";
import { byKey } from "@/lib/cluster/objects";
import { selecting } from "@/lib/cluster/pods";
import { labelValue } from "@/lib/cluster/selector";
import { podsOfWorkload, workloadController } from "@/lib/cluster/workloads";
import { CODES } from "../findings/codes";
import { ruleOf } from "../findings/phrases";
import { alarms, idOf, titleOf, workloadsOf, type RuleFinding } from "../findings/rule-finding";
import type { Impact } from "../outcomes/impacts";
import { withFate } from "../outcomes/moves";
import { secondsOf } from "../outcomes/readiness";
import type { Question } from "../scenario";
import type { BatchSummary } from "../simulate/batch";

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
  "powered-off": "poweredOff",
};

export function findingOf(question: Question, finding: RuleFinding): Finding {
  const { code, severity, parts, command, option, about } = finding;
  const workloads = workloadsOf(finding);
  // Replacements that a roll moves again have names that only the simulation knows.
  const pods = distinct(about.flatMap(({ pod }) => (question.state.get("Pod", pod.key) ? [pod.key] : [])));
  const size = severity === "info" ? undefined : { ...finding.size, pods: Math.max(finding.size.pods, pods.length) };
  return {
    id: size ? withSize(idOf(finding), size) : idOf(finding),
    code,
    severity,
    title: titleOf(finding),
    message: `${titleOf(finding)} ${textOf(parts.detail)}`,
    remedy: textOf(parts.remedy),
    parts,
    size,
    command,
    option,
    acceptable: code !== "surge-forbidden" && (option === undefined || option === "surge"),
    acceptedBy: ACCEPTED_BY[code],
    workloads,
    pods,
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

/** The risks and blockers in a few words each, gravest first. */
export function headlines(findings: readonly RuleFinding[], followsVerdict = false): string[] {
  const raised = alarms(findings);
  return distinct(Object.values(CODES)).flatMap((headline) => {
    const subjects = raised.flatMap((finding) =>
      CODES[finding.code] === headline ? [finding.subject ?? finding.about[0]?.workload.name ?? ""] : [],
    );
    return headline && subjects.length > 0 ? [headline(distinct(subjects), followsVerdict)] : [];
  });
}

export function stepOf({ nodes, moves, findings, impacts, durationMs }: BatchSummary): RollPlan["steps"][number] {
  const [moving, waiting] = [withFate(moves, "moves").length, moves.filter((move) => move.untilNodeReturns).length];
  const parts = [
    moving > 0 ? count(moving, "pod moves", "pods move") : "no pod moves",
    ...(waiting > 0 ? [`${count(waiting, "waits", "wait")} for the node`] : []),
    ...headlines(findings),
  ];
  return {
    nodes: [...nodes],
    seconds: secondsOf(durationMs),
    outageSeconds: impacts.reduce((sum, { outageMs }) => sum + secondsOf(outageMs), 0),
    summary: parts.join("; "),
  };
}
