import type { Options } from "@/lib/api/options";
import { runsToCompletion } from "@/lib/cluster/completion";
import { byKey, type Pod } from "@/lib/cluster/objects";
import { servesRoll } from "@/lib/cluster/own-jobs";
import { isActive, isDaemon, isFinished, isMirror, podsOn } from "@/lib/cluster/pods";
import { matches, parseSelector } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { builtInKind } from "@/lib/cluster/workloads";

export type Need = "force" | "deleteEmptyDirData";

export type Selection =
  | { pod: Pod; stays: "not-selected" | "long-deleted" | "daemon" | "mirror" | "serves-roll" }
  /** `needs` holds every option that kubectl would ask for, whether it was given or not. */
  | { pod: Pod; stays?: undefined; needs: Need[]; waitedFor?: true };

/** kubectl's filters, except that a pod reports all that it needs and not only the first. */
export function selectPods(state: ClusterState, node: string, options: Options, now: number): Selection[] {
  const selector = parseSelector(options.podSelector ?? "");
  const isWork = workFilter(options);
  return podsOn(state, node)
    .toSorted(byKey)
    .map((pod): Selection => {
      if (!matches(selector, pod.labels)) return { pod, stays: "not-selected" };
      if (now >= waitEndsAt(pod, options)) return { pod, stays: "long-deleted" };
      if (isDaemon(pod) && !isFinished(pod) && !isOrphanedDaemon(state, pod)) return { pod, stays: "daemon" };
      if (isMirror(pod)) return { pod, stays: "mirror" };
      if (options.jobFrom && servesRoll(pod)) return { pod, stays: "serves-roll" };
      if (isWork(pod)) return { pod, needs: [], waitedFor: true };
      return { pod, needs: isFinished(pod) ? [] : needsOf(pod) };
    });
}

const DEFAULT_WAIT_SECONDS = 3600;

/** How long the run lets work finish. Zero: it does not. */
export const workSeconds = ({ waitForJobsSeconds, waitForSelector }: Options): number =>
  waitForJobsSeconds || (waitForSelector?.trim() ? DEFAULT_WAIT_SECONDS : 0);

/** Which pods the run lets finish. */
function workFilter(options: Options): (pod: Pod) => boolean {
  if (workSeconds(options) === 0) return () => false;
  const selector = options.waitForSelector?.trim() ? parseSelector(options.waitForSelector) : undefined;
  return (pod) => isActive(pod) && (runsToCompletion(pod) || matches(selector, pod.labels));
}

export const holdsWork = (state: ClusterState, node: string, options: Options, now: number): boolean =>
  workSeconds(options) > 0 && selectPods(state, node, options, now).some((choice) => !choice.stays && choice.waitedFor);

/** When `--skip-wait-for-delete-timeout` stops waiting for a terminating pod. */
export const waitEndsAt = ({ deletedAt }: Pod, { skipWaitForDeleteTimeoutSeconds: seconds }: Options): number =>
  seconds && deletedAt !== undefined ? deletedAt + seconds * 1000 : Infinity;

function isOrphanedDaemon(state: ClusterState, { owner, namespace }: Pod): boolean {
  const kind = owner && builtInKind(owner);
  return kind !== undefined && !state.gaps.has(kind) && !state.get(kind, `${namespace}/${owner?.name}`);
}

function needsOf(pod: Pod): Need[] {
  const needs: Need[] = [];
  if (!pod.owner || isDaemon(pod)) needs.push("force");
  if (pod.spec.emptyDirs.length > 0) needs.push("deleteEmptyDirData");
  return needs;
}
