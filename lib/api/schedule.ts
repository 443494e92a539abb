import { Cron } from "croner";
import { messageOf } from "./errors";
import type { Schedule } from "./runs";

/** When a node may next begin: `now` inside the window, and Infinity if it never opens again. */
export function opensAt(schedule: Schedule | undefined, now: number): number {
  const from = Math.max(now, schedule?.startAt ? Date.parse(schedule.startAt) : now);
  if (!schedule?.window) return from;
  const { cron, durationSeconds, timeZone } = schedule.window;
  const opening = new Cron(cron, { timezone: timeZone }).nextRun(new Date(from - durationSeconds * 1000));
  return Math.max(from, opening?.getTime() ?? Infinity);
}

export const localZone = (): string => new Intl.DateTimeFormat().resolvedOptions().timeZone;

export const timeZones = (): string[] => [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

/** ICU reads BST as Bangladesh's time, and EST as a zone with no summer time. The exceptions mean one thing only. */
const isAmbiguous = (zone: string): boolean => /^[a-z]{2}t$/i.test(zone) && !/^(gmt|uct|[cemw]et)$/i.test(zone);

function isKnown(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

function zoneProblem(zone: string): string | undefined {
  if (isAmbiguous(zone))
    return `The window's time zone, ${zone}, can mean several zones: name a place, such as Europe/London.`;
  if (isKnown(zone)) return undefined;
  const city = `/${zone.toLowerCase().replaceAll(" ", "_")}`;
  const meant = timeZones().find((known) => known.toLowerCase().endsWith(city));
  return `The window's time zone, "${zone}", is not known: ${meant ? `did you mean ${meant}?` : "name a place, such as Europe/London."}`;
}

/** Why no run can have this schedule. */
export function scheduleProblem(schedule: Schedule | undefined, now: number): string | undefined {
  if (!schedule?.window) return undefined;
  const problem = zoneProblem(schedule.window.timeZone);
  if (problem) return problem;
  try {
    return opensAt(schedule, now) === Infinity ? "The window never opens: check its cron expression." : undefined;
  } catch (error) {
    return `The window needs a cron expression such as "0 22 * * 1-5" (${messageOf(error)}).`;
  }
}

export function timeInWords(time: number, timeZone = localZone()): string {
  const format = new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeStyle: "short", timeZone });
  return `${format.format(time)} (${timeZone})`;
}

/** "02:00 today" is easily given for "tonight". */
export function pastStartWarning(schedule: Schedule | undefined, now: number): string | undefined {
  const startAt = Date.parse(schedule?.startAt ?? "");
  if (!(startAt <= now) || opensAt(schedule, now) > now) return undefined;
  return `The start time, ${timeInWords(startAt)}, has passed, so the run starts at once.`;
}

export const describeOpening = (opens: number, schedule?: Schedule): string =>
  opens === Infinity
    ? "The window does not open again."
    : `Waiting until ${timeInWords(opens, schedule?.window?.timeZone)}, as scheduled.`;
