import type { Job } from "../objects";
import type { Owner } from "./owner";

/** A Job that has failed still falls short of this, which is how a run comes to report it. */
export function podsWanted({ suspended, result, completions, succeeded, parallelism }: Job): number {
  if (suspended || result === "Complete") return 0;
  if (completions === undefined) return succeeded > 0 ? 0 : parallelism;
  return Math.min(parallelism, completions - succeeded);
}

const FIRST_BACKOFF_MS = 10_000;
const LONGEST_BACKOFF_MS = 600_000;

export const backoffMs = (failures: number): number =>
  Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (Math.max(1, failures) - 1));

export const job: Owner<Job> = {
  apiVersion: "batch/v1",
  kind: "Job",
  cachedAs: "Job",
  runsToCompletion: true,
  wanted: podsWanted,
  waitsUntilStopped: ({ waitsForTermination }) => waitsForTermination,
  replacementDelayMs: ({ failed }) => backoffMs(failed),
  result: ({ result }) => result,
  keptTemplate: ({ generation }) => generation <= 1,
};
