import type { Logger } from "pino";
import { ERROR_STATUS, isSluiceError, SluiceError, type ErrorCode } from "@/lib/api/errors";

export interface ErrorReply {
  status: number;
  headers: Record<string, string>;
  body: { error: { code: string; message: string } };
}

const HEADERS: Partial<Record<ErrorCode, ErrorReply["headers"]>> = {
  unauthenticated: { "www-authenticate": 'Bearer realm="Sluice"' },
  busy: { "retry-after": "1" },
};

/** Only a SluiceError is written for people. Any other goes to the log, and not to the caller. */
export function errorReply(error: unknown, log: Logger): ErrorReply {
  if (!isSluiceError(error)) {
    log.error({ err: error }, "request failed");
    return errorReply(new SluiceError("internal", "Sluice failed to answer; its log has the cause."), log);
  }
  const { code, message, details } = error;
  return { status: ERROR_STATUS[code], headers: HEADERS[code] ?? {}, body: { ...details, error: { code, message } } };
}

export const methodNotAllowed = (allowed: string[]): ErrorReply => ({
  status: 405,
  headers: { allow: allowed.join(", ") },
  body: {
    error: {
      code: "method-not-allowed",
      message: "This path does not answer this method; /api/openapi.json lists those that it does.",
    },
  },
});

export const noSuchRoute = (): SluiceError =>
  new SluiceError("not-found", "There is no such route; /api/openapi.json lists those that exist.");
