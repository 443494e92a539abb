import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { keyOf, type Deployment, type Pod } from "@/lib/cluster/objects";
import { isActive, selecting } from "@/lib/cluster/pods";
import { scaled } from "@/lib/cluster/quantity";
import { quotaRefusal } from "@/lib/cluster/quotas";
import { replacementFor } from "@/lib/cluster/replacement";
import type { ClusterState } from "@/lib/cluster/state";
import { podsOfWorkload, workloadController, workloadOf } from "@/lib/cluster/workloads";
import { fitsSomewhere } from "@/lib/scheduler/schedule";
import { mayGetNode } from "../new-node";

function whyNoRollout(state: ClusterState, deployment: Deployment, pod: Pod): string | undefined {
  const { strategy, replicas, paused, generation, observedGeneration = generation } = deployment;
  if (replicas !== 1) return `it has ${replicas} replicas, and a restart would replace them all`;
  if (strategy.type === "Recreate") return "its strategy is Recreate";
  if (scaled(strategy.maxUnavailable, 1, Math.floor) > 0 || scaled(strategy.maxSurge, 1, Math.ceil) === 0) {
    return "its rollout may stop the old pod before the new one is Ready";
  }
  if (paused) return "it is paused";
  const others = podsOfWorkload(state, workloadOf(state, pod)).filter((other) => other.uid !== pod.uid);
  const rolling = observedGeneration < generation || others.some(isActive);
  return rolling ? "it is in the middle of a rollout" : undefined;
}

export function whyNoSharing(state: ClusterState, pod: Pod): string | undefined {
  const isShared = (claim: string): boolean =>
    state
      .get("PersistentVolumeClaim", keyOf(pod.namespace, claim))
      ?.accessModes.some((mode) => mode.endsWith("Many")) ?? false;
  const single =
    pod.spec.claims.find((claim) => !isShared(claim)) ?? pod.spec.inlineDisks.find((disk) => !disk.readOnly)?.id;
  return single && `its volume ${single} has a single writer`;
}

function whyNoBypass(state: ClusterState, pod: Pod): string | undefined {
  if (state.gaps.get("PodDisruptionBudget") === "forbidden") return "its budgets may not be listed";
  const budgets = selecting(state, "PodDisruptionBudget", pod);
  if (budgets.length > 1) return "several budgets select it";
  const frozen = budgets.find(
    ({ maxUnavailable }) => maxUnavailable !== undefined && scaled(maxUnavailable, 1, Math.ceil) === 0,
  );
  return frozen && `budget ${frozen.name} forbids any disruption`;
}

function whyNoRoom(state: ClusterState, pod: Pod, avoid: ReadonlySet<string>): string | undefined {
  const next = replacementFor(state, pod);
  if (!next || next.node) return "its template names a node";
  const quota = quotaRefusal(state, next)?.quota;
  if (quota) return `quota ${quota.name} has no room for a second pod`;
  return fitsSomewhere(state, next, avoid) || mayGetNode(state, next)
    ? undefined
    : "no other node can take a second pod";
}

/** The Deployment whose restart would move this pod without an outage, or why there is none. */
export function surgeFor(
  state: ClusterState,
  pod: Pod,
  avoid: ReadonlySet<string>,
): { deployment: Deployment } | { whyNot: string } {
  const deployment = workloadController(state, workloadOf(state, pod));
  if (deployment?.kind !== "Deployment") return { whyNot: "only a Deployment can start a replacement first" };
  const whyNot =
    whyNoRollout(state, deployment, pod) ??
    whyNoSharing(state, pod) ??
    whyNoBypass(state, pod) ??
    whyNoRoom(state, pod, avoid);
  return whyNot ? { whyNot } : { deployment };
}

export const restartedAtOf = (deployment: Deployment | undefined): string | undefined =>
  deployment?.template.annotations[ANNOTATIONS.restartedAt];
