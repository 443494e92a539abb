/** Wording of a run's record that pages and reports share. */
import { count, listed } from "./common";
import { groupBy } from "./group";
import { roughly } from "./message";
import type { RunSummary, RunWorkload } from "./runs";

/** The last moment of which the run knows anything. Undefined while it is watching. */
export function watchedUntil({ gaps, endedAt }: Pick<RunSummary, "gaps" | "endedAt">): number | undefined {
  const last = gaps.at(-1);
  return last && last.to === undefined ? last.from : endedAt;
}

/** How long a workload was seen to be down. `atLeast` where it may have been longer, unseen. */
export function downtime(
  run: Pick<RunSummary, "gaps" | "endedAt">,
  outages: RunWorkload["outages"],
  now: number,
): { ms: number; atLeast: boolean } {
  const until = watchedUntil(run);
  return {
    ms: outages.reduce((sum, { from, to = until ?? now }) => sum + Math.max(0, to - from), 0),
    atLeast: outages.some(({ to, atLeast }) => atLeast || (to === undefined && until !== undefined)),
  };
}

export const stillThere = (pods: readonly string[]): string =>
  `${listed(pods)} ${pods.length === 1 ? "is" : "are"} still there`;

export const whoRan = ({ by, resumedBy }: { by: string; resumedBy?: string }): string =>
  resumedBy ? `${by}, resumed by ${resumedBy}` : by;

const TAKEN = {
  "force-delete": "force-deleted",
  delete: "deleted past any budget",
  evict: "evicted on request",
  skip: "skipped",
};

/** What people did that the run would not have done by itself. Empty if nothing. */
export const waysOutWords = ({ waysOut }: Pick<RunSummary, "waysOut">): string =>
  Object.entries(TAKEN)
    .flatMap(([wayOut, words]) => {
      const amount = waysOut[wayOut as keyof typeof TAKEN];
      return amount ? `${count(amount, "pod was", "pods were")} ${words}.` : [];
    })
    .join(" ");

/** In place of an outage, for a workload that had no Ready replica when the run came to it, and has none now. */
export const NEVER_READY = "never Ready";

/** Once a roll has finished a step, its own pace says more than the preview, which knows no maintenance. */
export function timeLeft(
  { state, attended, progress, estimatedSeconds, options, nodes }: RunSummary,
  now: number,
): string {
  if (state !== "running" || !attended || progress.stuck > 0) return "No estimate while it waits";
  const steps = [...groupBy(nodes, ({ batch }) => batch).values()].map((batch) => ({
    from: Math.min(...batch.map(({ startedAt = Infinity }) => startedAt)),
    to: Math.max(...batch.map(({ endedAt = Infinity }) => endedAt)),
  }));
  const took = steps.map(({ from, to }) => to - from).filter(Number.isFinite);
  const usual = options.roll ? took.sort((a, b) => a - b)[Math.floor(took.length / 2)] : undefined;
  const seconds =
    usual === undefined
      ? estimatedSeconds * (1 - progress.fraction)
      : steps.reduce(
          (sum, { from, to }) => sum + (to < Infinity ? 0 : Math.max(0, usual - Math.max(0, now - from))),
          0,
        ) / 1000;
  const more = options.roll && usual === undefined ? ", plus maintenance" : "";
  return `Estimate: about ${roughly(Math.max(1, Math.round(seconds)))} left${more}`;
}
