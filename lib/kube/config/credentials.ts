import type { Environment } from "../environment";
import type { Credential } from "./credential";
import { execCredential } from "./exec-plugin";
import { brokenKubeconfig, type ClusterEntry, type UserEntry } from "./file";
import { pemOf, readBeside } from "./pem";

/** `wasRejected`: the last credential got a 401. */
export type CredentialSource = (signal: AbortSignal, wasRejected?: boolean) => Promise<Credential>;

/** Tokens and certificates in files are rotated in place. */
const REREAD_MS = 60_000;

function tokenOf(user: UserEntry): string | undefined {
  try {
    return (user.tokenFile && readBeside(user, user.tokenFile).trim()) || user.token || undefined;
  } catch (error) {
    if (user.token) return user.token;
    throw error;
  }
}

function storedCredential(user: UserEntry): Credential {
  const token = tokenOf(user);
  const basic = user.username && Buffer.from(`${user.username}:${user.password ?? ""}`).toString("base64");
  const cert = pemOf(user, "client-certificate");
  const key = cert && pemOf(user, "client-key");
  if (token && basic) throw brokenKubeconfig(user.file, `gives the user "${user.name}" both a token and a password`);
  if (cert && !key) throw brokenKubeconfig(user.file, `gives the user "${user.name}" a certificate without its key`);
  const authorization = token ? `Bearer ${token}` : basic ? `Basic ${basic}` : undefined;
  return { authorization, cert, key, expiresAt: Date.now() + REREAD_MS };
}

/** As in kubectl, what the kubeconfig itself holds goes before a plugin. */
export function credentialSource(user: UserEntry, cluster: ClusterEntry, env: Environment): CredentialSource {
  const { exec, "auth-provider": provider } = user;
  if (provider && provider.name !== "oidc") {
    throw brokenKubeconfig(user.file, `uses the auth-provider "${provider.name}", which an exec plugin has replaced`);
  }
  const stored = storedCredential(user);
  if (exec && !stored.authorization && !stored.cert)
    return (signal) => execCredential(exec, user, cluster, env, signal);
  if (!provider) return async () => storedCredential(user);
  let oidc: Promise<CredentialSource> | undefined;
  return async (signal) => {
    oidc ??= import("./oidc").then(({ oidcSource }) => oidcSource(user, env));
    return { ...storedCredential(user), ...(await (await oidc)(signal)) };
  };
}
