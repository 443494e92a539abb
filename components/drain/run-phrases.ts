import { formatEstimate, formatNumber, formatPercent, formatTime } from "@/components/ui/format";
import { listed } from "@/lib/api/common";
import type { RunNode, RunSummary, Schedule } from "@/lib/api/runs";
import { runLook } from "./run-looks";

export const nodesWords = (names: readonly string[]): string =>
  names.length === 1 ? names.join() : `${formatNumber(names.length)} nodes`;

const namesOf = (nodes: RunNode[]): string[] => nodes.map(({ name }) => name);

export const runTitle = ({ options, nodes }: RunSummary, words = nodesWords): string =>
  `${options.roll ? "Roll" : "Drain"} ${words(namesOf(nodes))}`;

/** Short enough for a tab's title. */
export const runGlance = (run: RunSummary): string =>
  run.state === "queued" ? runLook(run).label : `${runLook(run).label} ${formatPercent(run.progress.fraction)}`;

export function timeLeft({ state, attended, progress, estimatedSeconds, options }: RunSummary): string {
  if (state !== "running" || !attended || progress.stuck > 0) return "No estimate while it waits";
  const left = formatEstimate(estimatedSeconds * (1 - progress.fraction));
  return `Estimate: ${left} left${options.roll ? ", plus maintenance" : ""}`;
}

export function scheduleWords({ startAt, window }: Schedule): string {
  const hours = window && formatNumber(window.durationSeconds / 3600);
  return [
    startAt && `starts ${formatTime(startAt)}`,
    window && `in a window of ${hours} h from "${window.cron}", ${window.timeZone}`,
  ]
    .filter(Boolean)
    .join(", ");
}

const stay = (nodes: RunNode[]): string =>
  `${listed(namesOf(nodes))} ${nodes.length === 1 ? "stays" : "stay"} cordoned`;

export function staysCordoned({ nodes }: RunSummary): string {
  const cordoned = nodes.filter((node) => node.cordoned);
  return cordoned.length > 0 ? `${stay(cordoned)}.` : "This run holds no node cordoned.";
}

export function cordonsAfterCancel({ nodes }: RunSummary): string {
  const lifted = nodes.filter((node) => node.cordoned && !node.wasCordoned);
  const kept = nodes.filter((node) => node.cordoned && node.wasCordoned);
  return [
    lifted.length > 0 && `${listed(namesOf(lifted))} will be uncordoned.`,
    kept.length > 0 ? `${stay(kept)}, as before this run.` : "No node stays cordoned by this run.",
  ]
    .filter(Boolean)
    .join(" ");
}
