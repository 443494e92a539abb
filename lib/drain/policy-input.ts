import type { Refusal } from "@/lib/api/steps";
import type { ClusterState } from "@/lib/cluster/state";
import type { Attempt, Run } from "./run";

/** The latest answer of the cluster's Prometheus to the gate queries. */
export interface Alarms {
  askedAt: number;
  /** The series that they returned, by name. */
  firing: readonly string[];
  error?: string;
}

/** What one decision looks at. */
export interface PolicyInput {
  state: ClusterState;
  run: Run;
  now: number;
  /** Absent where no Prometheus is set. */
  alarms?: Alarms;
  /** The other runs that are at work on the cluster, which takes one with a deadline. */
  beside: readonly Run[];
  /** Whether the time has come. If not, the decision is made again when it does. */
  reached(time: number): boolean;
  /** What `perDecision` has worked out, by function and subject. */
  known: Map<unknown, Map<unknown, unknown>>;
}

/** Works something out once for each decision, however many of a workload's pods ask for it. */
export function perDecision<A, R>(compute: (input: PolicyInput, about: A) => R): (input: PolicyInput, about: A) => R {
  return (input, about) => {
    let results = input.known.get(compute);
    if (!results) input.known.set(compute, (results = new Map()));
    if (!results.has(about)) results.set(about, compute(input, about));
    return results.get(about) as R;
  };
}

/** How long controllers and the scheduler get to react before their silence counts as an answer. */
export const SETTLE_MS = 2000;
export const LONGEST_RETRY_MS = 30_000;
/** Long back-offs are rounded to multiples of this, so that many pods are retried in one decision. */
const RETRY_BEAT_MS = 10_000;

/** Whether a limit has run out since `from`. Time spent paused or queued does not count. */
export const outlasted = (input: PolicyInput, from: number, seconds: number): boolean =>
  input.reached(Math.max(from, input.run.activeSince) + seconds * 1000);

export const refusalOf = (attempt: Attempt | undefined): Refusal | undefined =>
  attempt?.answer?.outcome === "refused" ? attempt.answer : undefined;

const PASSING: readonly Refusal["cause"][] = ["budget", "throttled", "conflict", "unauthenticated", "uncertain"];

/** Asking again would get the same answer. */
export const isFinal = ({ cause }: Refusal): boolean => !PASSING.includes(cause);

/** Nothing is in flight, and any refusal has been given its time. */
export function maySend(input: PolicyInput, attempt: Attempt | undefined): boolean {
  if (!attempt) return true;
  const { answer, refusals } = attempt;
  if (answer?.outcome !== "refused") return answer !== undefined;
  // A budget's change wakes the run anyway. The repeats are for operators that move a pod when its eviction is refused.
  const [first, longest] = answer.cause === "budget" ? [5000, LONGEST_RETRY_MS] : [250, 8000];
  const backoff = Math.min(first * 2 ** (refusals - 1), longest);
  const early = backoff > RETRY_BEAT_MS ? (answer.at + backoff - input.run.createdAt) % RETRY_BEAT_MS : 0;
  return input.reached(answer.at + Math.max(backoff - early, (answer.retryAfterSeconds ?? 0) * 1000));
}
