import { count } from "@/lib/api/common";
import type { FixStep } from "@/lib/api/what-if";
import { guardsMajority } from "@/lib/cluster/application";
import { budgetStatus } from "@/lib/cluster/budgets";
import type { Budget } from "@/lib/cluster/objects";
import { operatorOf } from "@/lib/cluster/operators/list";
import { isServing, podsMatching, selecting } from "@/lib/cluster/pods";
import { ruleOf } from "../findings/phrases";
import type { Fixer } from "./fixer";
import { changing } from "./object-change";

function withSpec(budget: Budget, title: string, cost: string, patch: Record<string, unknown>): FixStep[] {
  const { selector, minAvailable, maxUnavailable, alwaysAllowsUnhealthy } = budget;
  const policy = alwaysAllowsUnhealthy ? "AlwaysAllow" : undefined;
  const current = {
    selector: { matchExpressions: selector },
    minAvailable,
    maxUnavailable,
    unhealthyPodEvictionPolicy: policy,
  };
  const spec = Object.fromEntries(
    Object.entries({ ...current, ...patch }).filter(([, value]) => (value ?? null) !== null),
  );
  return changing(budget, { title, cost, apiVersion: "policy/v1", patch, spec });
}

export const budgetFixes: Fixer = ({ code, cause, about }, { prediction: { state } }) => {
  const [budget] = code === "budget-blocks" && about[0] ? selecting(state, "PodDisruptionBudget", about[0].pod) : [];
  // An operator would undo a patch, and a budget that guards a role is not met by relaxing it.
  if (!budget || cause === "role" || about.some(({ pod }) => operatorOf(pod))) return [];
  if (about.some(({ pod }) => pod.ready && guardsMajority(state, budget, pod))) return [];
  const { expectedPods, currentHealthy, syncFailure } = budgetStatus(state, budget);
  if (syncFailure || expectedPods === 0) {
    const minAvailable = Math.max(
      0,
      podsMatching(state, budget.namespace, budget.selector).filter(isServing).length - 1,
    );
    return withSpec(
      budget,
      `Have budget ${budget.key} keep ${count(minAvailable, "pod")}`,
      "A whole number does not follow the replicas when they are scaled.",
      { minAvailable, ...(budget.maxUnavailable !== undefined && { maxUnavailable: null }) },
    );
  }
  const maxUnavailable = Math.max(0, expectedPods - currentHealthy) + 1;
  const holdsUnready = !budget.alwaysAllowsUnhealthy && about.some(({ pod }) => !pod.ready);
  return [
    ...(holdsUnready
      ? withSpec(
          budget,
          `Let budget ${budget.key} release pods that are not Ready`,
          "Pods that are only slow to start lose its protection too.",
          { unhealthyPodEvictionPolicy: "AlwaysAllow" },
        )
      : []),
    ...withSpec(
      budget,
      `Let budget ${budget.key} spare ${count(maxUnavailable, "pod")}`,
      `It no longer promises ${ruleOf(budget)}, to any drain.`,
      { ...(budget.minAvailable !== undefined && { minAvailable: null }), maxUnavailable },
    ),
  ];
};
