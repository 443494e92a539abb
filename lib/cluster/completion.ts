import type { Pod } from "./objects";
import { operatedBy, operatorOf } from "./operators/list";
import { ownerOf } from "./owners/list";
import { isDaemon } from "./pods";
import type { ClusterState } from "./state";
import { builtInKind, controllerOf } from "./workloads";

/** A pod that is not restarted does work that ends, whoever owns it. Some operators run servers that way too. */
export function runsToCompletion(pod: Pod): boolean {
  if (!(pod.spec.ends || ownerOf(pod.owner).runsToCompletion) || isDaemon(pod)) return false;
  const operator = operatorOf(pod);
  return !operator || operator.runsWork === true;
}

/** It has an owner, which puts nothing in its place. Of the owners of work, only a Job and known operators try again. */
export function isOneOff(state: ClusterState, pod: Pod): boolean {
  if (!pod.owner || builtInKind(pod.owner)) return false;
  const operator = operatorOf(pod);
  return operator ? operator.ending?.(operatedBy(state, pod)) !== undefined : runsToCompletion(pod);
}

/** When it began, and when its own or its Job's `activeDeadlineSeconds` would stop it. */
export function workOf(state: ClusterState, pod: Pod): { startedAt: number; deadlineAt?: number } {
  const startedAt = pod.startedAt ?? pod.createdAt;
  const job = controllerOf(state, pod);
  const own = startedAt + (pod.spec.deadlineSeconds ?? Infinity) * 1000;
  const first = Math.min(own, (job && "deadlineAt" in job ? job.deadlineAt : undefined) ?? Infinity);
  // The API takes deadlines beyond the last date that there is.
  return { startedAt, deadlineAt: Number.isNaN(new Date(first).getTime()) ? undefined : first };
}
