import { errorReplySchema, isSluiceError, SluiceError, type ErrorCode } from "@/lib/api/errors";

export type Params = Record<string, string | number | boolean | null | undefined>;

/** Adds the parameters that have a value. */
export function withParams(path: string, params: Params): string {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(params)) {
    if (value !== null && value !== undefined && value !== "") query.set(key, String(value));
  }
  return query.size === 0 ? path : `${path}${path.includes("?") ? "&" : "?"}${query}`;
}

export const noAnswer = (message = "The Sluice server does not answer: check that it is still running."): SluiceError =>
  new SluiceError("unreachable", message, { unanswered: true });

/** Whether the request may have been carried out all the same. */
export const isUnanswered = (error: unknown): boolean => isSluiceError(error) && error.details.unanswered === true;

/** The server's own words are for scripts, which send a header. */
const signedOut = (): SluiceError =>
  new SluiceError(
    "unauthenticated",
    "Reload the page to sign in again. If Sluice was restarted, open the link that it printed, and this tab goes on by itself.",
  );

/** `fetch` that throws the server's own error. */
export async function send(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => Promise.reject(noAnswer()));
  if (response.ok) return response;
  if (response.status === 401) throw signedOut();
  const reply = errorReplySchema.loose().safeParse(await response.json().catch(() => undefined));
  if (!reply.success) throw noAnswer(`A proxy answered ${response.status} in Sluice's place.`);
  const { error, ...details } = reply.data;
  throw new SluiceError(error.code as ErrorCode, error.message, details);
}

export const hasCode = (error: unknown, ...codes: ErrorCode[]): error is SluiceError =>
  isSluiceError(error) && codes.includes(error.code);

/** Whether asking again, unchanged, can succeed. */
export const isPassing = (error: unknown): boolean =>
  hasCode(error, "unreachable", "unauthenticated", "cluster-login", "busy", "internal");

/** Not `randomUUID`, which a page lacks when it is served without TLS. */
export const randomKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** How soon a request is repeated after such an error. */
export const RETRY_MS = 3000;
