import { SluiceError } from "@/lib/api/errors";
import type { Schedule } from "@/lib/api/runs";
import { opensAt, scheduleProblem } from "@/lib/api/schedule";
import { currentBatch, type Run } from "./run";

export { opensAt } from "@/lib/api/schedule";

export function checkSchedule(schedule: Schedule | undefined, now: number): void {
  const problem = scheduleProblem(schedule, now);
  if (problem) throw new SluiceError("invalid", problem);
}

/** A roll's batch begins with its first cordon, and is then seen through whatever the time. */
export const isBatchAway = (run: Run): boolean =>
  run.plan.options.roll && currentBatch(run).some((node) => node.held || node.phase !== "waiting");

/** From then on no node begins. It counts from when the run was due, so that no queue or pause moves it. */
export const stopsAt = ({ plan, createdAt }: Run): number =>
  plan.options.roll && plan.options.stopAfterSeconds
    ? opensAt(plan.schedule, createdAt) + plan.options.stopAfterSeconds * 1000
    : Infinity;

/** When a queued run has something to do. */
export function dueAt(run: Run, now: number): number {
  const phases = currentBatch(run).map((node) => node.phase);
  const begins = phases.includes("waiting") && !phases.includes("draining") && !isBatchAway(run);
  return begins ? Math.min(opensAt(run.plan.schedule, now), Math.max(now, stopsAt(run))) : now;
}
