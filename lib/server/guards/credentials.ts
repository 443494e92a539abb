import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { parse, serialize } from "cookie";
import { parseHost } from "./hosts";

const SESSION_SECONDS = 7 * 24 * 3600;

export const randomSecret = (): string => randomBytes(24).toString("base64url");

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** In constant time. Digests are compared, so that the length does not show either. */
export const isSameSecret = (given: string, secret: string): boolean => timingSafeEqual(digest(given), digest(secret));

/** Browsers share cookies between the ports of a host, so the name keeps instances apart. */
const cookieName = ({ host = "" }: IncomingHttpHeaders): string => `sluice-${parseHost(host)?.port || "session"}`;

/** Signed rather than stored, so that a session outlives a restart with the same token and ends with a new one. */
const sessionUntil = (expiry: number, token: string): string =>
  `${expiry}.${createHmac("sha256", token).update(`session until ${expiry}`).digest("base64url")}`;

/** Lax, so that a link from a chat or a ticket opens signed in. Nothing changes on a GET. */
export const sessionCookie = (headers: IncomingHttpHeaders, token: string, now: number): string =>
  serialize(cookieName(headers), sessionUntil(now + SESSION_SECONDS * 1000, token), {
    httpOnly: true,
    sameSite: "lax",
    secure: headers["x-forwarded-proto"] === "https",
    path: "/",
    maxAge: SESSION_SECONDS,
  });

/** Whether the request carries the token or, where it names no token, a session made from it. */
export function holdsToken(headers: IncomingHttpHeaders, token: string, now: number): boolean {
  const bearer = headers.authorization?.match(/^Bearer +(.*)$/i)?.[1];
  if (bearer !== undefined) return isSameSecret(bearer, token);
  const session = parse(headers.cookie ?? "")[cookieName(headers)] ?? "";
  const expiry = Number.parseInt(session);
  return expiry > now && isSameSecret(session, sessionUntil(expiry, token));
}
