import { existsSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import { Connection } from "../connection";
import { brokenKubeconfig, readKubeconfigFile, type KubeconfigFile } from "./file";
import { targetOf, type Environment } from "./target";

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

/** Across files the first definition wins, whole: of the current context, and of each name. */
function merged(files: KubeconfigFile[], env: Environment): Kubeconfig {
  const contexts = files.flatMap((file) => file.contexts);
  const names = [...new Set(contexts.map(({ name }) => name))];
  const current = files.find((file) => file.current)?.current;
  const wayOut =
    names.length > 0
      ? `choose one with --context (it has ${listed(names, 8)})`
      : "add one, or name another kubeconfig with --kubeconfig";

  function connect(wanted?: string): Connection {
    const name = wanted || current;
    if (!name) throw new SluiceError("invalid", `The kubeconfig has no current context: ${wayOut}.`);
    const context = contexts.find((entry) => entry.name === name);
    if (!context) throw new SluiceError("invalid", `The kubeconfig has no context "${name}": ${wayOut}.`);
    const cluster = files.flatMap((file) => file.clusters).find((entry) => entry.name === context.cluster);
    if (!cluster) {
      throw brokenKubeconfig(context.file, `has no cluster "${context.cluster ?? ""}" for the context "${name}"`);
    }
    const user = files.flatMap((file) => file.users).find((entry) => entry.name === context.user);
    return new Connection(name, targetOf(cluster, user ?? { name: "", file: context.file }, env));
  }

  return { contexts: names, current, connect };
}

/** Finds clusters as kubectl does. Undefined only when there is neither a kubeconfig nor in-cluster credentials. */
export async function loadKubeconfig(sources: Sources = {}): Promise<Kubeconfig | undefined> {
  const { path, env = process.env, serviceAccountDir = SERVICE_ACCOUNT_DIR } = sources;
  const paths = path ? [path] : searchPath(env);
  const files = (await Promise.all(paths.map((file) => readKubeconfigFile(resolve(file))))).filter((file) => !!file);
  if (path && files.length === 0) throw brokenKubeconfig(path, existsSync(path) ? "is empty" : "does not exist");

  const isUnconfigured = !path && files.every(({ current, contexts }) => !current && contexts.length === 0);
  const own = isUnconfigured ? inCluster(env, serviceAccountDir) : undefined;
  if (own) return merged([own], env);
  return files.length > 0 ? merged(files, env) : undefined;
}
