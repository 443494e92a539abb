import { format } from "node:util";
import { pino, stdTimeFunctions, type Logger } from "pino";
import { inert } from "@/lib/api/inert";
import type { Sluice } from "@/lib/operations/sluice";
import type { Entry } from "@/lib/runs/journal";

/** JSON lines on stderr. */
export const createLog = (level: string): Logger =>
  pino(
    {
      level,
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // An HTTP client's error may carry its request, credentials and all.
      serializers: { err: (error) => (error instanceof Error ? error.stack : String(error)) },
      hooks: { streamWrite: inert },
    },
    process.stderr,
  );

/** What Node and Next would print as plain text. */
export function logStrayOutput(log: Logger): void {
  for (const [method, level] of [
    ["log", "info"],
    ["info", "info"],
    ["warn", "warn"],
    ["error", "error"],
  ] as const) {
    console[method] = (...parts: unknown[]) => log[level](format(...parts));
  }
  process.removeAllListeners("warning").on("warning", ({ message }) => log.warn(message));
}

const TURNING_POINTS: Partial<Record<Entry["type"], string>> = {
  started: "run started",
  paused: "run paused",
  resumed: "run resumed",
  interrupted: "run picked up",
  "maintenance-unattended": "maintenance unattended",
  ended: "run ended",
};

export function logRuns({ activity }: Sluice, log: Logger): void {
  activity.on("event", ({ plan, state, resumedBy }, { type, text }) => {
    const point = TURNING_POINTS[type];
    if (point) log.info({ run: plan.id, state, by: plan.by, resumedBy, text }, point);
  });
  activity.on("removed", (run) => log.info({ run }, "run removed from the history"));
}
