import type { IncomingHttpHeaders } from "node:http";
import { SluiceError } from "@/lib/api/errors";
import { reviewToken } from "@/lib/kube/reviews";
import type { Caller } from "@/lib/operations/caller";
import type { Sluice } from "@/lib/operations/sluice";
import { loginOf, subjectOf, type ClaimMapping } from "./claims";
import { claimsFromProxy } from "./proxy";
import { rememberingReviews } from "./token-reviews";

const SHORTEST_SECRET = 16;

export interface TeamSettings extends ClaimMapping {
  /** Shared with oauth2-proxy, which sends it with each request. */
  proxySecret?: string;
  kubernetesTokens?: boolean;
}

type Source = (headers: IncomingHttpHeaders) => Promise<Caller | undefined>;

function byProxy(sluice: Sluice, secret: string, mapping: ClaimMapping): Source {
  if (secret.length < SHORTEST_SECRET) {
    throw new SluiceError(
      "invalid",
      `SLUICE_PROXY_SECRET has fewer than ${SHORTEST_SECRET} characters; make one with "openssl rand -hex 16".`,
    );
  }
  return async (headers) => {
    const claims = claimsFromProxy(headers, secret);
    if (!claims) return undefined;
    const subject = subjectOf(claims, mapping);
    const login = loginOf(claims, subject.name);
    // The proxy's session can outlast the token, with which the cluster itself would refuse this person.
    if (login.expiresAt <= Date.now() || sluice.runs.journal.signOuts.has(login)) return undefined;
    return { kind: "person", subject, login };
  };
}

function byKubernetesToken(sluice: Sluice): Source {
  const connection = sluice.connection();
  // One cluster's service account is not its namesake in another.
  if (!connection || sluice.clusters.contexts.length > 1) {
    throw new SluiceError(
      "invalid",
      '--kubernetes-tokens needs exactly one live cluster; give a kubeconfig from "kubectl config view --minify --flatten".',
    );
  }
  const review = rememberingReviews((token) => reviewToken(connection, token));
  return async ({ authorization }) => {
    const token = authorization?.match(/^Bearer +(\S+)$/i)?.[1];
    const subject = token ? await review(token) : undefined;
    return subject && { kind: "person", subject };
  };
}

/** Whether callers are people with rights of their own. Then nobody is the owner unless a token is set for that. */
export const isShared = ({ proxySecret, kubernetesTokens }: TeamSettings): boolean =>
  Boolean(proxySecret || kubernetesTokens);

export function teamIdentity(sluice: Sluice, settings: TeamSettings): Source {
  const proxy = settings.proxySecret ? byProxy(sluice, settings.proxySecret.trim(), settings) : undefined;
  const token = settings.kubernetesTokens ? byKubernetesToken(sluice) : undefined;
  return async (headers) => (await proxy?.(headers)) ?? (await token?.(headers));
}
