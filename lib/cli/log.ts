import { pino, stdTimeFunctions, type Logger } from "pino";
import { inert } from "./terminal/text";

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
