import { type ErrorCode, errorReplySchema, isSluiceError, SluiceError } from "@/lib/api/errors";

export type Params = Record<string, string | number | boolean | null | undefined>;

/** Adds the parameters that have a value. */
export function withParams(path: string, params: Params): string {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(params)) {
    if (value !== null && value !== undefined && value !== "") query.set(key, String(value));
  }
  return query.size === 0 ? path : `${path}${path.includes("?") ? "&" : "?"}${query}`;
}

export const noAnswer = (): SluiceError =>
  new SluiceError("unreachable", "The Sluice server does not answer: check that it is still running.");

const proxyError = (status: number): SluiceError =>
  status === 401
    ? new SluiceError("unauthenticated", "Your login has expired: reload the page to sign in again.")
    : new SluiceError("unreachable", `A proxy answered ${status} in Sluice's place.`);

/** `fetch` that throws the server's own error. */
export async function send(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => Promise.reject(noAnswer()));
  if (response.ok) return response;
  const reply = errorReplySchema.loose().safeParse(await response.json().catch(() => undefined));
  if (!reply.success) throw proxyError(response.status);
  const { error, ...details } = reply.data;
  throw new SluiceError(error.code as ErrorCode, error.message, details);
}

export const hasCode = (error: unknown, ...codes: ErrorCode[]): error is SluiceError =>
  isSluiceError(error) && codes.includes(error.code);

/** Whether asking again, unchanged, can succeed. */
export const isPassing = (error: unknown): boolean =>
  hasCode(error, "unreachable", "cluster-login", "busy", "internal");
