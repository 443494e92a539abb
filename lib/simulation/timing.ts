import type { Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { podsOfWorkload, workloadOf } from "@/lib/cluster/workloads";

export interface Timing {
  /** From getting a node until Ready. */
  startMs(pod: Pod): number;
  /** From the deletion until the containers have stopped. The grace period cuts it short. */
  stopMs(pod: Pod): number;
}

const UNOBSERVED_START_MS = 10_000;
/** Timestamps are whole seconds, so a quick start reads as none. */
const SHORTEST_START_MS = 500;
/** A pod that turned Ready later than this had been Ready before. */
const LONGEST_START_MS = 15 * 60_000;
const DEFAULT_GRACE_SECONDS = 30;
const PROMPT_STOP_MS = 5000;
/** A grace period of hours or days is only a ceiling. */
const SLOW_STOP_MS = 120_000;

function medianStart(pods: readonly Pod[]): number {
  const observed = pods
    .map(({ scheduledAt, readyAt, restarts }) =>
      scheduledAt && readyAt && restarts === 0 ? readyAt - scheduledAt : -1,
    )
    .filter((took) => took >= 0 && took <= LONGEST_START_MS)
    .sort((a, b) => a - b);
  return Math.max(SHORTEST_START_MS, observed[Math.floor(observed.length / 2)] ?? UNOBSERVED_START_MS);
}

/** Pods start as their workload's have. They stop promptly, unless someone gave them a longer grace period. */
export function estimatedTiming(state: ClusterState): Timing {
  const starts = new Map<string, number>();
  const startMs = (pod: Pod): number => {
    const workload = workloadOf(state, pod);
    const estimate = starts.get(workload.uid) ?? medianStart(podsOfWorkload(state, workload));
    starts.set(workload.uid, estimate);
    return estimate;
  };
  const stopMs = (pod: Pod): number => {
    // This pod may be the only evidence, and is about to go.
    startMs(pod);
    const { gracePeriodSeconds: grace, preStopSeconds } = pod.spec;
    const guess = grace > DEFAULT_GRACE_SECONDS ? Math.min((grace * 1000) / 2, SLOW_STOP_MS) : PROMPT_STOP_MS;
    return Math.min(grace * 1000, Math.max(guess, preStopSeconds * 1000 + PROMPT_STOP_MS));
  };
  return { startMs, stopMs };
}
