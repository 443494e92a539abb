import { Cron } from "croner";
import { messageOf, SluiceError } from "@/lib/api/errors";
import type { Schedule } from "@/lib/api/runs";
import { currentBatch, type Run } from "./run";

/** When a node may next begin: `now` inside the window, and Infinity if it never opens again. */
export function opensAt(schedule: Schedule | undefined, now: number): number {
  const from = Math.max(now, schedule?.startAt ? Date.parse(schedule.startAt) : now);
  if (!schedule?.window) return from;
  const { cron, durationSeconds, timeZone } = schedule.window;
  const opening = new Cron(cron, { timezone: timeZone }).nextRun(new Date(from - durationSeconds * 1000));
  return Math.max(from, opening?.getTime() ?? Infinity);
}

export function checkSchedule(schedule: Schedule | undefined, now: number): void {
  let opens: number;
  try {
    opens = opensAt(schedule, now);
  } catch (error) {
    throw new SluiceError(
      "invalid",
      `The window needs a cron expression and a time zone such as Europe/Berlin: ${messageOf(error)}`,
    );
  }
  if (opens === Infinity) throw new SluiceError("invalid", "The window never opens: check its cron expression.");
}

export const describeOpening = (opens: number): string =>
  opens === Infinity
    ? "The window does not open again."
    : `Waiting until ${new Date(opens).toISOString()}, as scheduled.`;

/** A roll's batch begins with its first cordon, and is then seen through whatever the time. */
export const isBatchAway = (run: Run): boolean =>
  run.plan.options.roll && currentBatch(run).some((node) => node.held || node.phase !== "waiting");

/** When a queued run has something to do. */
export function dueAt(run: Run, now: number): number {
  const phases = currentBatch(run).map((node) => node.phase);
  const begins = phases.includes("waiting") && !phases.includes("draining") && !isBatchAway(run);
  return begins ? opensAt(run.plan.schedule, now) : now;
}
