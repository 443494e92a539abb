import { Cron } from "croner";
import cronstrue from "cronstrue";
import prettyMs from "pretty-ms";
import type { Schedule } from "@/lib/api/runs";
import { opensAt } from "./schedule";

type Window = NonNullable<Schedule["window"]>;

const DAY_MS = 86_400_000;
const MOST_OPENINGS = 2000;

/** Whether each opening comes before the last one has closed. */
function neverCloses({ cron, durationSeconds, timeZone }: Window, from: number): boolean {
  const openings = new Cron(cron, { timezone: timeZone });
  const isDaily = /( +\*){3}$/.test(cron.trim());
  const horizon = from + (isDaily ? 2 : 366) * DAY_MS;
  let closes = from;
  for (let step = 0; step < MOST_OPENINGS && closes < horizon; step++) {
    const [latest] = openings.previousRuns(1, new Date(closes + 1000));
    const next = (latest?.getTime() ?? -Infinity) + durationSeconds * 1000;
    if (next <= closes) return false;
    closes = next;
  }
  return closes >= horizon;
}

function inWords(cron: string): string {
  try {
    return cronstrue
      .toString(cron, { use24HourTimeFormat: true, verbose: true })
      .replace(/^./, (first) => first.toLowerCase());
  } catch {
    return `at "${cron}"`;
  }
}

/** A checked schedule's window in words, so that a slip in its cron expression shows before the run begins. */
export function describeWindow(
  schedule: Schedule | undefined,
  now: number,
): { text: string; warning?: string } | undefined {
  const window = schedule?.window;
  if (!window) return undefined;
  const { cron, durationSeconds, timeZone } = window;
  const local = new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeStyle: "short", timeZone });
  const opens = opensAt(schedule, now);
  const next = new Cron(cron, { timezone: timeZone }).nextRun(new Date(now));
  const when =
    opens > now
      ? `The run waits until it next opens, on ${local.format(opens)}.`
      : `It is open now${next ? `, and next opens on ${local.format(next)}` : ""}.`;
  const text = `The window opens ${inWords(cron)} (${timeZone}), for ${prettyMs(durationSeconds * 1000)}. ${when}`;
  const seconds =
    cron.trim().split(/\s+/).length > 5 ? " With six fields, the first is the second and not the minute." : "";
  const warning = neverCloses(window, opens)
    ? `This window never closes: it opens again before its time is up.${seconds}`
    : seconds.trim();
  return { text, warning: warning || undefined };
}
