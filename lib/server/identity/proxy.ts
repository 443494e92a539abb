import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";
import { SluiceError } from "@/lib/api/errors";
import { isSameSecret } from "../guards/credentials";
import type { Claims } from "./claims";

/**
 * The claims of the ID token that oauth2-proxy verified at login. Only the secret shows that the proxy sent it:
 * coming from loopback does not, since a port-forward does too.
 * The proxy's usual X-Forwarded-Groups would not do. It joins with commas, so a group "x,admins" would be "admins".
 */
export function claimsFromProxy(headers: IncomingHttpHeaders, secret: string): Claims | undefined {
  const { "x-sluice-proxy-secret": proof = "", "x-sluice-id-token": idToken = "" } = headers;
  if (!isSameSecret(String(proof), secret)) return undefined;
  // The proxy lets a call of the API through without a session, since it may bring a token of its own.
  if (!idToken && (headers.authorization || headers.accept?.includes("text/html"))) return undefined;
  const [, payload = ""] = String(idToken).split(".");
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(Buffer.from(payload, "base64url").toString()));
  } catch {
    throw new SluiceError(
      "unauthenticated",
      "Nobody is signed in: reload the page, or send a token. A login proxy has to put the id_token claim in the header X-Sluice-Id-Token.",
    );
  }
}
