import { formatDuration, formatNumber, formatPercent, formatTime } from "@/components/ui/format";
import { listed } from "@/lib/api/common";
import { hasEnded, type RunNode, type RunSummary, type Schedule } from "@/lib/api/runs";
import { opensAt, timeInWords } from "@/lib/api/schedule";
import { runLook } from "./run-looks";

export const nodesWords = (names: readonly string[]): string =>
  names.length === 1 ? names.join() : `${formatNumber(names.length)} nodes`;

const namesOf = (nodes: RunNode[]): string[] => nodes.map(({ name }) => name);

export const runTitle = ({ options, nodes }: RunSummary, words = nodesWords): string =>
  `${options.roll ? "Roll" : "Drain"} ${words(namesOf(nodes))}`;

/** Short enough for a tab's title. */
export const runGlance = (run: RunSummary): string =>
  run.state === "queued" ? runLook(run).label : `${runLook(run).label} ${formatPercent(run.progress.fraction)}`;

export function scheduleWords({ startAt, window }: Schedule): string {
  return [
    startAt && `not before ${formatTime(startAt)}`,
    window && `in a recurring window of ${formatDuration(window.durationSeconds * 1000)} (${window.timeZone})`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** In the window's own zone, and in the reader's where that is another. */
export function nextOpeningWords(schedule: Schedule, now: number): string {
  const opens = opensAt(schedule, now);
  if (opens === Infinity) return "The window does not open again.";
  const times = new Set([timeInWords(opens, schedule.window?.timeZone), timeInWords(opens)]);
  return `${schedule.window ? "The window next opens" : "Starts"} on ${[...times].join(", which is ")}.`;
}

/** The server's sentence, with times in the reader's zone, and less what was true only when the run ended. */
export function runMessage({ state, attended, schedule, message }: RunSummary, now = Date.now()): string {
  if (state === "queued" && attended && schedule && opensAt(schedule, now) > now)
    return nextOpeningWords(schedule, now);
  return hasEnded(state) ? message.replace(/ Still cordoned: [\w ,.-]+$/, "") : message;
}

const stay = (nodes: RunNode[]): string =>
  `${listed(namesOf(nodes))} ${nodes.length === 1 ? "stays" : "stay"} cordoned`;

export function staysCordoned({ nodes }: RunSummary): string {
  const cordoned = nodes.filter((node) => node.cordoned);
  return cordoned.length > 0 ? `${stay(cordoned)}.` : "This run holds no node cordoned.";
}

export function cordonsAfterCancel({ nodes }: RunSummary, unproven: string[] = []): string {
  const lifted = nodes.filter((node) => node.cordoned && !node.wasCordoned && !unproven.includes(node.name));
  const kept = nodes.filter((node) => node.cordoned && node.wasCordoned);
  return [
    lifted.length > 0 && `${listed(namesOf(lifted))} will be uncordoned.`,
    unproven.length > 0 && `${stay(nodes.filter(({ name }) => unproven.includes(name)))}.`,
    kept.length > 0 && `${stay(kept)}, as before this run.`,
    kept.length + unproven.length === 0 && "No node stays cordoned by this run.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** All that resuming does, which may be more than going on. */
export function effectOfResuming(run: RunSummary): string {
  const retried = run.nodes.filter(({ phase, actions }) => phase === "failed" && actions.includes("retry"));
  const reopened = run.nodes.filter(({ uncordonedByOther, claimed }) => uncordonedByOther && claimed);
  const redrained = reopened.filter(({ phase }) => phase === "maintenance");
  const notEmpty = run.nodes.filter(({ phase, remaining }) => run.options.roll && phase === "draining" && remaining);
  return [
    retried.length > 0
      ? `It retries ${listed(namesOf(retried))}, which failed. To go on without that, skip it first.`
      : "It goes on where it stopped.",
    reopened.length > 0 && `It cordons ${listed(namesOf(reopened))} again, which someone has uncordoned.`,
    redrained.length > 0 && `It drains ${listed(namesOf(redrained))} again.`,
    notEmpty.length > 0 && `The maintenance of ${listed(namesOf(notEmpty))} begins with pods still there.`,
    (reopened.length === 0 || run.nodes.some(({ cordoned }) => cordoned)) && staysCordoned(run),
  ]
    .filter(Boolean)
    .join(" ");
}
