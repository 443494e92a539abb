import type { OutgoingHttpHeaders } from "node:http";
import type { Environment } from "../environment";
import { proxyFor } from "../http/proxy";
import type { Endpoint } from "../http/transport";
import { credentialSource, type CredentialSource } from "./credentials";
import { brokenKubeconfig, type ClusterEntry, type UserEntry } from "./file";
import { pemOf } from "./pem";

/** Everything that a request needs, from one cluster and one user of a kubeconfig. */
export interface Target {
  endpoint: Endpoint;
  headers: OutgoingHttpHeaders;
  compresses: boolean;
  obtainCredential: CredentialSource;
  /** The user that the context names and no kubeconfig defines. */
  missingUser?: string;
}

function serverUrl({ name, file, server }: ClusterEntry): URL {
  const url = server && URL.parse(server.includes("://") ? server : `http://${server}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw brokenKubeconfig(file, `gives the cluster "${name}" no http or https server`);
  }
  return url;
}

/** Header values travel as Latin-1, and the API server reads their bytes as UTF-8. */
const asHeader = (value: string): string => Buffer.from(value).toString("latin1");

function impersonation(user: UserEntry): OutgoingHttpHeaders {
  const extras = Object.entries(user["as-user-extra"] ?? {});
  const headers: [string, string[]][] = [
    ["impersonate-user", user.as ? [user.as] : []],
    ["impersonate-uid", user["as-uid"] ? [user["as-uid"]] : []],
    ["impersonate-group", user["as-groups"] ?? []],
    ...extras.map(([key, values]): [string, string[]] => [`impersonate-extra-${encodeURIComponent(key)}`, values]),
  ];
  const given = headers.filter(([, values]) => values.length > 0);
  if (given.length > 0 && !user.as) {
    throw brokenKubeconfig(user.file, `lets the user "${user.name}" impersonate without naming anyone under "as"`);
  }
  return Object.fromEntries(given.map(([name, values]) => [name, values.map(asHeader)]));
}

export function targetOf(cluster: ClusterEntry, user: UserEntry, env: Environment): Target {
  const url = serverUrl(cluster);
  const isSecure = url.protocol === "https:";
  const endpoint: Endpoint = {
    url,
    ca: pemOf(cluster, "certificate-authority"),
    skipsVerification: cluster["insecure-skip-tls-verify"] ?? false,
    serverName: cluster["tls-server-name"] || undefined,
    proxy: proxyFor(url, env, cluster["proxy-url"] || undefined),
  };
  if (isSecure && endpoint.ca && endpoint.skipsVerification) {
    throw brokenKubeconfig(
      cluster.file,
      `gives the cluster "${cluster.name}" both a certificate authority and insecure-skip-tls-verify`,
    );
  }
  return {
    endpoint,
    headers: impersonation(user),
    compresses: !cluster["disable-compression"],
    // kubectl sends no credentials in the clear.
    obtainCredential: isSecure ? credentialSource(user, cluster, env) : async () => ({ expiresAt: Infinity }),
  };
}
