import { nextOpeningWords } from "@/components/drain/run-phrases";
import type { Schedule } from "@/lib/api/runs";
import { localZone, opensAt, scheduleProblem, timeInWords } from "@/lib/api/schedule";

export const STARTS = { now: "Now", later: "At a set time", window: "In a window" };

export const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/** The fields of every choice as they were typed, so that switching between choices loses none. */
export interface When {
  start: keyof typeof STARTS;
  startAt: string;
  days: string[];
  opens: string;
  hours: string;
  timeZone: string;
}

export const defaultWhen = (): When => ({
  start: "now",
  startAt: "",
  days: DAYS.slice(0, 5),
  opens: "22:00",
  hours: "4",
  timeZone: localZone(),
});

const MOST_HOURS = 7 * 24;

export interface Timing {
  schedule?: Schedule;
  /** Why it cannot be confirmed. */
  problem?: string;
  /** When the first node begins. */
  words?: string;
  /** Its time has yet to come. */
  isLater?: boolean;
}

function laterTiming({ startAt }: When, now: number): Timing {
  const time = new Date(startAt).getTime();
  if (Number.isNaN(time)) return { problem: "Give the day and the time to start at." };
  if (time <= now) return { problem: `${timeInWords(time)} has passed. Give a later time, or choose Now.` };
  return {
    schedule: { startAt: new Date(time).toISOString() },
    words: `Starts on ${timeInWords(time)}.`,
    isLater: true,
  };
}

function windowTiming({ days, opens, hours, timeZone }: When, now: number, isBehindRun: boolean): Timing {
  if (opens === "") return { problem: "Give the time at which the window opens." };
  if (!(Number(hours) > 0 && Number(hours) <= MOST_HOURS))
    return { problem: `Give the hours that it stays open: more than 0, and at most ${MOST_HOURS}.` };
  const [hour, minute] = opens.split(":").map(Number);
  const cron = `${minute} ${hour} * * ${DAYS.filter((day) => days.includes(day))
    .join()
    .toUpperCase()}`;
  const schedule = { window: { cron, durationSeconds: Number(hours) * 3600, timeZone: timeZone.trim() } };
  const problem = scheduleProblem(schedule, now);
  if (problem) return { problem };
  if (opensAt(schedule, now) > now) return { schedule, words: nextOpeningWords(schedule, now), isLater: true };
  return { schedule, words: `The window is open now${isBehindRun ? "" : ", so it starts at once"}.` };
}

export function timingOf(when: When, now: number, isBehindRun: boolean): Timing {
  if (when.start === "now") return {};
  const timing = when.start === "later" ? laterTiming(when, now) : windowTiming(when, now, isBehindRun);
  const proviso = "Another run is in progress: if it still is then, this one waits until it ends or pauses.";
  return timing.isLater && isBehindRun ? { ...timing, words: `${timing.words} ${proviso}` } : timing;
}
