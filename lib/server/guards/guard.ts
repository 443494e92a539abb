import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { SluiceError } from "@/lib/api/errors";
import type { Caller } from "@/lib/operations/caller";
import type { Endpoint } from "@/lib/server/api/endpoints";
import { bodyTooLarge } from "@/lib/server/api/input";
import { MAX_BODY_BYTES } from "../limits";
import { holdsToken } from "./credentials";
import { checkHost, checkOrigin } from "./hosts";

export interface Access {
  /** Without one, nobody acts with Sluice's own rights. */
  token?: string;
  /** What the printed URL carries. There is none on an instance that a team shares. */
  code?: string;
  /** The built-in sample reaches no cluster, and is open to all. */
  open: boolean;
  readOnly: boolean;
  allowedHosts: URL[];
  /** Who a caller without the token or its cookie is. */
  identify: (headers: IncomingHttpHeaders) => Promise<Caller | undefined>;
}

const NOBODY: Caller = { kind: "person", subject: { name: "system:anonymous", groups: [] } };

export function checkAddress({ headers }: IncomingMessage, endpoint: Endpoint | undefined, access: Access): void {
  checkHost(headers, access.allowedHosts, endpoint?.access !== undefined);
  checkOrigin(headers, access.allowedHosts);
}

export async function callerOf(
  { headers }: IncomingMessage,
  endpoint: Endpoint | undefined,
  access: Access,
): Promise<Caller | undefined> {
  if (endpoint?.access === "probe") return NOBODY;
  if (access.open || (access.token && holdsToken(headers, access.token, Date.now()))) return { kind: "owner" };
  return access.identify(headers);
}

export function checkRequest({ headers }: IncomingMessage, endpoint: Endpoint | undefined, access: Access): void {
  if (endpoint?.changes && access.readOnly) {
    throw new SluiceError("forbidden", "Sluice was started with --read-only; start it without to make changes.");
  }
  if (Number(headers["content-length"]) > MAX_BODY_BYTES) throw bodyTooLarge();
}

export const unauthenticated = (): SluiceError =>
  new SluiceError(
    "unauthenticated",
    "The token is missing or wrong; send Authorization: Bearer TOKEN, or sign in to Sluice in the browser.",
  );
