import { z } from "zod";

export const ERROR_STATUS = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  "not-found": 404,
  conflict: 409,
  /** The reply carries the fresh `preview`. */
  unaccepted: 409,
  claimed: 409,
  /** The node has not passed its gates in the time given, and stays cordoned. */
  unhealthy: 409,
  "too-large": 413,
  busy: 429,
  internal: 500,
  /** The cluster rejected Sluice's own credentials, or they could not be had. */
  "cluster-login": 502,
  unreachable: 503,
  storage: 507,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

export const errorReplySchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** An error that a person can act on: its message is one sentence with the cause and the way out. */
export class SluiceError extends Error {
  override readonly name = "SluiceError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** Sent beside `error` in an HTTP reply. */
    readonly details: Readonly<Record<string, unknown>> = {},
  ) {
    super(message);
  }
}

/** By name, since Next gives each bundle its own copy of the class. */
export const isSluiceError = (error: unknown): error is SluiceError =>
  error instanceof Error && error.name === "SluiceError";

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
