import type { Refusal } from "@/lib/api/steps";
import type { ClusterState } from "@/lib/cluster/state";
import type { Attempt, Run } from "./run";

/** What one decision looks at. */
export interface Moment {
  state: ClusterState;
  run: Run;
  now: number;
  /** Whether the time has come. If not, the decision is made again when it does. */
  reached(time: number): boolean;
  /** What `perMoment` has worked out, by function and subject. */
  known: Map<unknown, Map<unknown, unknown>>;
}

/** Works something out once for each decision, however many of a workload's pods ask for it. */
export function perMoment<A, R>(compute: (moment: Moment, about: A) => R): (moment: Moment, about: A) => R {
  return (moment, about) => {
    let results = moment.known.get(compute);
    if (!results) moment.known.set(compute, (results = new Map()));
    if (!results.has(about)) results.set(about, compute(moment, about));
    return results.get(about) as R;
  };
}

/** How long controllers and the scheduler get to react before their silence counts as an answer. */
export const SETTLE_MS = 2000;
export const LONGEST_RETRY_MS = 30_000;

/** Whether a limit has run out since `from`. Time spent paused or queued does not count. */
export const outlasted = (moment: Moment, from: number, seconds: number): boolean =>
  moment.reached(Math.max(from, moment.run.activeSince) + seconds * 1000);

export const refusalOf = (attempt: Attempt | undefined): Refusal | undefined =>
  attempt?.answer?.outcome === "refused" ? attempt.answer : undefined;

const PASSING: readonly Refusal["cause"][] = ["budget", "throttled", "conflict", "unauthenticated", "uncertain"];

/** Asking again would get the same answer. */
export const isFinal = ({ cause }: Refusal): boolean => !PASSING.includes(cause);

/** Nothing is in flight, and any refusal has been given its time. */
export function maySend(moment: Moment, attempt: Attempt | undefined): boolean {
  if (!attempt) return true;
  const { answer, refusals } = attempt;
  if (answer?.outcome !== "refused") return answer !== undefined;
  // A budget's change wakes the run by itself, so these repeats only serve operators that listen for them.
  const [first, longest] = answer.cause === "budget" ? [5000, LONGEST_RETRY_MS] : [250, 8000];
  const backoff = Math.min(first * 2 ** (refusals - 1), longest);
  return moment.reached(answer.at + Math.max(backoff, (answer.retryAfterSeconds ?? 0) * 1000));
}
