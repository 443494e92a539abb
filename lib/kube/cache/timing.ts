import type { Resource } from "../objects/resource";

export const TIMING = {
  /** Watches on what a drain acts on are short, so that a silent connection is noticed soon. */
  shortWatchSeconds: 15,
  longWatchSeconds: 60,
  /** How late a watch may be to open or to end. */
  graceMs: 8000,
  /** How long a watch gets to replay what was missed. */
  settleMs: 250,
  /** A watch that ends sooner than this has failed, however cleanly. */
  steadyMs: 1000,
  firstBackoffMs: 200,
  longestBackoffMs: 5000,
  /** How often a kind that is forbidden or not served is asked for again. */
  recheckMs: 60_000,
  tickMs: 2000,
  /** A tick this far from its time means that the machine slept or its clock was set. */
  clockJumpMs: 8000,
};
export type Timing = typeof TIMING;

export const hasShortWatch = ({ kind }: Resource): boolean => ["Pod", "Node", "PodDisruptionBudget"].includes(kind);

export const watchSeconds = (resource: Resource, timing: Timing): number =>
  hasShortWatch(resource) ? timing.shortWatchSeconds : timing.longWatchSeconds;

/** Doubles with each failure, with jitter so that clients do not come back in step. */
export const backoffMs = (failures: number, { firstBackoffMs, longestBackoffMs }: Timing): number =>
  Math.min(firstBackoffMs * 2 ** (failures - 1), longestBackoffMs) * (1 - Math.random() / 2);
