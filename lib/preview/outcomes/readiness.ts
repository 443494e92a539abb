import type { Pod } from "@/lib/cluster/objects";
import { isServing } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";

/** A pod began or ceased to serve. */
export interface Shift {
  pod: Pod;
  by: 1 | -1;
  at: number;
}

/** How the number of serving pods of a workload, Service or webhook fares. */
export interface Readiness {
  now: number;
  lowest: number;
  after: number;
  /** Time with none serving, up to the last return. */
  outageMs: number;
}

/** A list that grows as `state` is written to. */
export function recordShifts(state: ClusterState, clock: () => number): Shift[] {
  const shifts: Shift[] = [];
  state.subscribe(({ before, after }) => {
    const [was, is] = [before, after].map((pod) => (pod?.kind === "Pod" && isServing(pod) ? pod : undefined));
    if (was && !is) shifts.push({ pod: was, by: -1, at: clock() });
    if (is && !was) shifts.push({ pod: is, by: 1, at: clock() });
  });
  return shifts;
}

export function readinessOf(pods: readonly Pod[], shifts: readonly Shift[]): Readiness {
  const now = pods.filter(isServing).length;
  const readiness = { now, lowest: now, after: now, outageMs: 0 };
  let downAt: number | undefined;
  for (const { by, at } of shifts) {
    if (downAt !== undefined) readiness.outageMs += at - downAt;
    readiness.after += by;
    readiness.lowest = Math.min(readiness.lowest, readiness.after);
    downAt = readiness.after === 0 && now > 0 ? at : undefined;
  }
  return readiness;
}

export const goesDown = ({ now, lowest }: Readiness): boolean => now > 0 && lowest === 0;

/** Estimates are whole seconds, and none is zero that takes any time. */
export const secondsOf = (ms: number): number => (ms > 0 ? Math.max(1, Math.round(ms / 1000)) : 0);
