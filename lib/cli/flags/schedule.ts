import { InvalidArgumentError, type Option } from "commander";
import { z } from "zod";
import { SluiceError } from "@/lib/api/errors";
import type { Schedule } from "@/lib/api/runs";
import { checkSchedule } from "@/lib/drain/schedule";
import { describeWindow } from "@/lib/drain/window";
import { tell, warn } from "../terminal/output";
import { filled, inGroup, seconds, valued } from "./values";

export interface ScheduleFlags {
  startAt?: string;
  window?: string;
  windowLength?: number;
  timeZone?: string;
}

const instantSchema = z.union([z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 })]);

function instant(text: string): string {
  if (instantSchema.safeParse(text).success) return new Date(text).toISOString();
  throw new InvalidArgumentError("Give a time with its offset, such as 2030-01-31T22:00+01:00 or 2030-01-31T21:00Z.");
}

export const scheduleOptions = (): Option[] =>
  inGroup("When to run:", [
    valued("--start-at <time>", "wait until this time, such as 2030-01-31T22:00+01:00", instant),
    valued("--window <cron>", 'begin nodes only in a window that opens at, say, "0 22 * * 1-5"', filled),
    valued("--window-length <duration>", "how long the window stays open", seconds),
    valued("--time-zone <zone>", "the window's zone, such as Europe/Paris (default: this machine's)", filled),
  ]);

function announce(schedule: Schedule): void {
  checkSchedule(schedule, Date.now());
  const { text, warning } = describeWindow(schedule, Date.now()) ?? {};
  if (text) tell([text]);
  if (warning) warn(warning);
}

/** A window is said back in words. */
export function scheduleFrom({ startAt, window, windowLength, timeZone }: ScheduleFlags): Schedule | undefined {
  if (!window && windowLength === undefined && !timeZone) return startAt ? { startAt } : undefined;
  if (!window || !windowLength) {
    throw new SluiceError("invalid", "A window needs both --window, for when it opens, and a --window-length above 0.");
  }
  const zone = timeZone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const schedule = { startAt, window: { cron: window, durationSeconds: windowLength, timeZone: zone } };
  announce(schedule);
  return schedule;
}
