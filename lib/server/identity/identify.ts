import type { IncomingHttpHeaders } from "node:http";
import { SluiceError } from "@/lib/api/errors";
import { reviewToken, type Subject } from "@/lib/kube/reviews";
import type { Caller } from "@/lib/operations/caller";
import type { Sluice } from "@/lib/operations/sluice";
import { subjectOf, type ClaimMapping } from "./claims";
import { claimsFromProxy } from "./proxy";
import { rememberingReviews } from "./token-reviews";

const SHORTEST_SECRET = 16;

export interface TeamSettings extends ClaimMapping {
  /** Shared with oauth2-proxy, which sends it with each request. */
  proxySecret?: string;
  kubernetesTokens?: boolean;
}

type Source = (headers: IncomingHttpHeaders) => Promise<Subject | undefined>;

function byProxy(secret: string, mapping: ClaimMapping): Source {
  if (secret.length < SHORTEST_SECRET) {
    throw new SluiceError(
      "invalid",
      `SLUICE_PROXY_SECRET has fewer than ${SHORTEST_SECRET} characters; make one with "openssl rand -hex 16".`,
    );
  }
  return async (headers) => {
    const claims = claimsFromProxy(headers, secret);
    return claims && subjectOf(claims, mapping);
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
    return token ? review(token) : undefined;
  };
}

/** Whether callers are people with rights of their own. Then nobody is the owner unless a token is set for that. */
export const isShared = ({ proxySecret, kubernetesTokens }: TeamSettings): boolean =>
  Boolean(proxySecret || kubernetesTokens);

export function teamIdentity(
  sluice: Sluice,
  settings: TeamSettings,
): (headers: IncomingHttpHeaders) => Promise<Caller | undefined> {
  const proxy = settings.proxySecret ? byProxy(settings.proxySecret.trim(), settings) : undefined;
  const token = settings.kubernetesTokens ? byKubernetesToken(sluice) : undefined;
  return async (headers) => {
    const subject = (await proxy?.(headers)) ?? (await token?.(headers));
    return subject && { kind: "person", subject };
  };
}
