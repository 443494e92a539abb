import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { SluiceError } from "@/lib/api/errors";
import type { Caller } from "@/lib/operations/caller";
import { holdsToken } from "./credentials";
import { checkHost, checkOrigin } from "./hosts";
import { CALLED_BY_ADDRESS, PROBES } from "./paths";

export interface Access {
  /** Without one, nobody acts with Sluice's own rights. */
  token?: string;
  /** What the printed URL carries. There is none on an instance that a team shares. */
  code?: string;
  /** The built-in sample reaches no cluster, and is open to all. */
  open: boolean;
  allowedHosts: URL[];
  /** Who a caller without the token or its cookie is. */
  identify: (headers: IncomingHttpHeaders) => Promise<Caller | undefined>;
}

const NOBODY: Caller = { kind: "person", subject: { name: "system:anonymous", groups: [] } };

export function checkAddress({ headers }: IncomingMessage, path: string, access: Access): void {
  checkHost(headers, access.allowedHosts, CALLED_BY_ADDRESS.includes(path));
  checkOrigin(headers, access.allowedHosts);
}

export async function callerOf(
  { headers }: IncomingMessage,
  path: string,
  access: Access,
): Promise<Caller | undefined> {
  if (PROBES.includes(path)) return NOBODY;
  if (access.open || (access.token && holdsToken(headers, access.token, Date.now()))) return { kind: "owner" };
  return access.identify(headers);
}

export const unauthenticated = (): SluiceError =>
  new SluiceError(
    "unauthenticated",
    "The token is missing or wrong; send Authorization: Bearer TOKEN, or sign in to Sluice in the browser.",
  );
