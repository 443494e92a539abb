import type { Refusal } from "@/lib/api/steps";
import type { OwnerRef } from "./meta";
import { isNamespaceTerminating } from "./namespaces";
import { byKey, type Budget, type BudgetStatus, type Pod } from "./objects";
import { scaleOver } from "./owners/by-contract";
import { isActive, isFinished, isTerminating, podsMatching, selecting } from "./pods";
import { scaled } from "./quantity";
import { hasOpaqueOwner } from "./replacement";
import type { ClusterState } from "./state";
import { subset } from "./subsets";
import { topController } from "./workloads";

export type EvictionVerdict =
  { allowed: true; spends?: Budget } | { allowed: false; refusal: Refusal; budgets: Budget[] };

const NEVER_SYNCED: BudgetStatus = {
  observed: false,
  allowed: 0,
  currentHealthy: 0,
  desiredHealthy: 0,
  expectedPods: 0,
};

const isHealthy = (pod: Pod): boolean => pod.ready && !isTerminating(pod);

/** What the disruption controller would write now. */
export function budgetStatus(state: ClusterState, budget: Budget): BudgetStatus {
  const { minAvailable, maxUnavailable } = budget;
  const pods = podsMatching(state, budget.namespace, budget.selector);
  const needsScale = maxUnavailable !== undefined || typeof minAvailable === "string";
  const expectedPods = needsScale ? scaleOf(state, budget, pods) : minAvailable === undefined ? 0 : pods.length;
  if (typeof expectedPods !== "number") return { ...(budget.status ?? NEVER_SYNCED), allowed: 0, ...expectedPods };

  const desiredHealthy =
    maxUnavailable === undefined
      ? scaled(minAvailable ?? 0, expectedPods, Math.ceil)
      : Math.max(0, expectedPods - scaled(maxUnavailable, expectedPods, Math.ceil));
  const currentHealthy = subset(pods, isHealthy).length;
  const allowed = expectedPods === 0 ? 0 : Math.max(0, currentHealthy - desiredHealthy);
  return { observed: true, allowed, currentHealthy, desiredHealthy, expectedPods };
}

/** The replicas that the pods' controllers ask for, each controller counted once and in full. */
function scaleOf(state: ClusterState, budget: Budget, pods: readonly Pod[]): number | { syncFailure: string } {
  const owners = new Map<string, Pod & { owner: OwnerRef }>();
  let last: string | undefined;
  for (const pod of pods) if (isOwned(pod) && pod.owner.uid !== last) owners.set((last = pod.owner.uid), pod);

  const scales = new Map<string, number>();
  const failures: string[] = [];
  let opaque = false;
  for (const [uid, pod] of owners) {
    const controller = topController(state, pod);
    const { kind, name } = pod.owner;
    if (controller && "replicas" in controller) scales.set(controller.uid, controller.replicas);
    else if (controller || kind === "Node") failures.push(`${kind} ${name} does not implement the scale subresource`);
    else if (scaleOver(state, pod)) scales.set(uid, scaleOver(state, pod)?.replicas ?? 0);
    else if (!hasOpaqueOwner(state, pod)) failures.push(`found no controller ${kind} ${name}`);
    else {
      opaque = true;
      scales.set(uid, pods.filter((other) => other.owner?.uid === uid && isActive(other)).length);
    }
  }

  const syncFailure = failures.sort()[0] ?? (opaque ? budget.status?.syncFailure : undefined);
  if (syncFailure) return { syncFailure };
  // Only the real controller can read the scale of an opaque owner, and the status holds what it read.
  if (opaque && budget.status?.expectedPods) return budget.status.expectedPods;
  return [...scales.values()].reduce((sum, replicas) => sum + replicas, 0);
}

const isOwned = (pod: Pod): pod is Pod & { owner: OwnerRef } => pod.owner !== undefined;

/** The API server's answer to an eviction. Like the server, it trusts each budget's stored status. */
export function judgeEviction(state: ClusterState, pod: Pod): EvictionVerdict {
  if (isNamespaceTerminating(state, pod.namespace)) {
    const message = `unable to create new content in namespace ${pod.namespace} because it is being terminated`;
    return { allowed: false, refusal: { cause: "namespace-terminating", message }, budgets: [] };
  }
  if (isFinished(pod) || isTerminating(pod) || pod.phase === "Pending") return { allowed: true };

  const budgets = selecting(state, "PodDisruptionBudget", pod);
  const [budget] = budgets;
  if (!budget) return { allowed: true };
  if (budgets.length > 1) {
    const message = "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.";
    return { allowed: false, refusal: { cause: "budgets-overlap", message }, budgets: budgets.sort(byKey) };
  }

  const status = budget.status ?? budgetStatus(state, budget);
  const isMet = status.desiredHealthy > 0 && status.currentHealthy >= status.desiredHealthy;
  if (!pod.ready && (budget.alwaysAllowsUnhealthy || isMet)) return { allowed: true };
  if (status.observed && status.allowed > 0) return { allowed: true, spends: budget };
  const message = `Cannot evict pod as it would violate the pod's disruption budget. The disruption budget ${budget.name} ${shortfall(status)}`;
  return { allowed: false, refusal: { cause: "budget", message }, budgets };
}

function shortfall({ observed, syncFailure, desiredHealthy, currentHealthy }: BudgetStatus): string {
  if (syncFailure) return `cannot be computed: ${syncFailure}`;
  if (!observed) return "is still being processed by the server.";
  return `needs ${desiredHealthy} healthy pods and has ${currentHealthy} currently`;
}
