import type { Pod } from "@/lib/cluster/objects";
import { servesRoll } from "@/lib/cluster/own-jobs";
import { isDaemon, isFinished, isMirror, isServing, livePod, podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { podsOfWorkload } from "@/lib/cluster/workloads";
import type { EventTime, RunEvent } from "@/lib/drain/events";
import type { Run } from "@/lib/drain/run";

/** When the cluster says that it happened; null where it does not say; undefined for what is no observation. */
function clusterTime(state: ClusterState, run: Run, event: RunEvent): number | null | undefined {
  const replacement = (uid: string): Pod | undefined => {
    const next = run.pods.get(uid)?.replacement;
    return next && livePod(state, next);
  };
  switch (event.type) {
    case "replacement-created":
      return livePod(state, event)?.createdAt ?? null;
    case "replacement-scheduled":
      return replacement(event.pod)?.scheduledAt ?? null;
    case "replacement-ready":
      return replacement(event.pod)?.readyAt ?? null;
    case "workload-ready": {
      const workload = run.workloads.get(event.workload)?.workload;
      const serving = workload ? podsOfWorkload(state, workload).filter(isServing) : [];
      const times = serving.flatMap(({ readyAt }) => readyAt ?? []);
      return times.length > 0 ? times.reduce((a, b) => Math.min(a, b)) : null;
    }
    case "workload-tracked":
    case "pod-terminating":
    case "pod-gone":
    case "pod-not-awaited":
    case "pod-not-replaced":
    case "replacement-lost":
    case "volumes-detached":
      return null;
    default:
      return undefined;
  }
}

/** Whether the run is still taking in what happened while it was not watching. It observes before it acts. */
export const isCatchingUp = (state: ClusterState, run: Run, events: readonly RunEvent[]): boolean =>
  events.some((event) => clusterTime(state, run, event) !== undefined);

/** Dates what the run finds after a gap by the cluster's own timestamps, and marks what has none. */
export function dated(state: ClusterState, run: Run, event: RunEvent, now: number): RunEvent & EventTime {
  const time = clusterTime(state, run, event);
  const from = run.gaps.at(-1)?.from;
  if (time === undefined || from === undefined) return event;
  // Another machine's clock wrote it, in whole seconds.
  return time === null ? { ...event, unobserved: true } : { ...event, happenedAt: Math.min(Math.max(time, from), now) };
}

/** The policy calls a node empty once its own pods have left. This adds those that it was never to take. */
export function withRemaining(state: ClusterState, event: RunEvent): RunEvent {
  if (event.type !== "node-empty") return event;
  const pods = podsOn(state, event.node).filter(
    (pod) => !isFinished(pod) && !isDaemon(pod) && !isMirror(pod) && !servesRoll(pod),
  );
  return { ...event, remaining: pods.map(({ key, uid }) => ({ key, uid })) };
}
