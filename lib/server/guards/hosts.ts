import type { IncomingHttpHeaders } from "node:http";
import { isIP, isIPv4 } from "node:net";
import { SluiceError } from "@/lib/api/errors";

const withoutBrackets = (hostname: string): string => hostname.replace(/^\[(.*)\]$/, "$1");

export const isLoopback = (hostname: string): boolean =>
  ["localhost", "::1"].includes(withoutBrackets(hostname)) || (isIPv4(hostname) && hostname.startsWith("127."));

/** A name or address with an optional port, as in a Host header. */
export const parseHost = (host: string, protocol = "http:"): URL | undefined =>
  (/^[\w.:[\]-]+$/.test(host) && URL.parse(`${protocol}//${host}`)) || undefined;

/**
 * Refuses a name that is not Sluice's, which is how DNS rebinding arrives. Any port will do, so that tunnels work.
 * An IP address cannot be rebound, and is how a kubelet or Prometheus calls a pod.
 */
export function checkHost({ host = "" }: IncomingHttpHeaders, allowed: URL[], byAddress: boolean): void {
  const hostname = parseHost(host)?.hostname ?? "";
  if (isLoopback(hostname) || allowed.some((own) => own.hostname === hostname)) return;
  if (byAddress && isIP(withoutBrackets(hostname))) return;
  throw new SluiceError("forbidden", "Sluice does not answer to this host name; name it with --allowed-host.");
}

/** Refuses a request made by another site's page. Another port of the same host is another site. */
export function checkOrigin({ host = "", origin }: IncomingHttpHeaders, allowed: URL[]): void {
  if (origin === undefined) return;
  const from = URL.parse(origin);
  const to = parseHost(host, from?.protocol);
  if (from && to?.host === from.host) return;
  // A proxy on the same machine may have put its upstream's address in Host.
  if (from && to && isLoopback(to.hostname) && allowed.some((own) => own.host === from.host)) return;
  throw new SluiceError(
    "forbidden",
    "The request comes from another site's page; only Sluice's own pages may call it.",
  );
}
