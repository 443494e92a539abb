import { existsSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Connection } from "../connection";
import type { Environment } from "../environment";
import { contextNames, currentContext, resolveContext } from "./contexts";
import { brokenKubeconfig, readKubeconfigFile, type KubeconfigFile } from "./file";
import { targetOf } from "./target";

export interface Kubeconfig {
  contexts: string[];
  current?: string;
  /** Sends nothing yet. Throws if the context is unknown or incomplete. */
  connect(context?: string): Connection;
}

interface Sources {
  /** `--kubeconfig`. */
  path?: string;
  env?: Environment;
  serviceAccountDir?: string;
}

const SERVICE_ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount";

function searchPath(env: Environment): string[] {
  if (!env.KUBECONFIG) return [join(env.HOME || homedir(), ".kube", "config")];
  return env.KUBECONFIG.split(delimiter).filter(Boolean);
}

function inCluster(env: Environment, directory: string): KubeconfigFile | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const file = join(directory, "token");
  if (!host || !port || !existsSync(file)) return undefined;
  const name = env.SLUICE_CLUSTER_NAME || "in-cluster";
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    current: name,
    clusters: [{ name, file, server, "certificate-authority": "ca.crt" }],
    users: [{ name, file, tokenFile: file }],
    contexts: [{ name, file, cluster: name, user: name }],
  };
}

function kubeconfigOf(files: KubeconfigFile[], env: Environment, reread: () => Promise<KubeconfigFile[]>): Kubeconfig {
  function connect(wanted?: string): Connection {
    const { name, cluster, user: firstUser, missingUser } = resolveContext(files, wanted);
    const target = targetOf(cluster, firstUser, env);
    let [user, source] = [firstUser, target.obtainCredential];

    /** Tools such as `oc login` write a new token into the file. It is taken only if it is for the same cluster. */
    async function followNewLogin(): Promise<void> {
      const now = resolveContext(await reread(), name);
      if (!isDeepStrictEqual(now.cluster, cluster) || isDeepStrictEqual(now.user, user)) return;
      [user, source] = [now.user, targetOf(cluster, now.user, env).obtainCredential];
    }

    return new Connection(name, {
      ...target,
      missingUser,
      async obtainCredential(signal, wasRejected) {
        if (wasRejected) await followNewLogin().catch(() => undefined);
        return source(signal);
      },
    });
  }

  return { contexts: contextNames(files), current: currentContext(files), connect };
}

/** Finds clusters as kubectl does. Undefined only when there is neither a kubeconfig nor in-cluster credentials. */
export async function loadKubeconfig(sources: Sources = {}): Promise<Kubeconfig | undefined> {
  const { path, env = process.env, serviceAccountDir = SERVICE_ACCOUNT_DIR } = sources;
  const paths = (path ? [path] : searchPath(env)).map((file) => resolve(file));
  const read = async (): Promise<KubeconfigFile[]> =>
    (await Promise.all(paths.map(readKubeconfigFile))).filter((file) => !!file);
  const files = await read();
  if (path && files.length === 0) throw brokenKubeconfig(path, existsSync(path) ? "is empty" : "does not exist");

  const isUnconfigured = !path && !currentContext(files) && contextNames(files).length === 0;
  const own = isUnconfigured ? inCluster(env, serviceAccountDir) : undefined;
  return own || files.length > 0 ? kubeconfigOf(own ? [own] : files, env, read) : undefined;
}
