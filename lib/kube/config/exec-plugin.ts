import { spawn } from "node:child_process";
import { once } from "node:events";
import { text as readText } from "node:stream/consumers";
import { isatty } from "node:tty";
import { z } from "zod";
import { SluiceError } from "@/lib/api/errors";
import type { Environment } from "../environment";
import { parseJson } from "../http/reply";
import { struct, timeOf, timestamp } from "../objects/fields";
import type { Credential } from "./credential";
import { commandPath, type ClusterEntry, type ExecConfig, type UserEntry } from "./file";
import { permittedPlugin } from "./kuberc";
import { pemOf } from "./pem";

/** Long enough to log in through a browser. */
const PATIENCE_MINUTES = 3;

const output = z.object({
  status: struct({
    token: z.string(),
    clientCertificateData: z.string(),
    clientKeyData: z.string(),
    expirationTimestamp: timestamp,
  }),
});

function clusterInfo(cluster: ClusterEntry): object {
  const ca = pemOf(cluster, "certificate-authority");
  return {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"] || undefined,
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"] || undefined,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster["proxy-url"] || undefined,
    "disable-compression": cluster["disable-compression"] || undefined,
    config: cluster.extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension ?? null,
  };
}

/** Runs a credential plugin. What it prints on stderr, such as a login link, goes to Sluice's own. */
export async function execCredential(
  exec: ExecConfig,
  user: UserEntry,
  cluster: ClusterEntry,
  env: Environment,
  signal: AbortSignal,
): Promise<Credential> {
  const failure = (problem: string, wayOut = "log in to the cluster again, then retry"): SluiceError =>
    new SluiceError("cluster-login", `The credential plugin ${exec.command} ${problem}: ${wayOut}.`);

  const program = await permittedPlugin(commandPath(user, exec.command), env);
  const interactive = exec.interactiveMode !== "Never" && isatty(0);
  if (exec.interactiveMode === "Always" && !interactive) throw failure("needs a terminal", "run Sluice in one");
  const info = {
    kind: "ExecCredential",
    apiVersion: exec.apiVersion,
    spec: { cluster: exec.provideClusterInfo ? clusterInfo(cluster) : undefined, interactive },
  };
  const ownEnv = Object.fromEntries((exec.env ?? []).map(({ name, value = "" }) => [name, value]));
  const child = spawn(program, exec.args ?? [], {
    env: { ...env, ...ownEnv, KUBERNETES_EXEC_INFO: JSON.stringify(info) } as unknown as NodeJS.ProcessEnv,
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
    signal,
  });
  // A process that the plugin started may hold its output open.
  const abandon = (): void => {
    child.kill();
    child.stdout.destroy();
  };
  const timer = setTimeout(abandon, PATIENCE_MINUTES * 60_000);

  let printed: string;
  try {
    [printed] = await Promise.all([readText(child.stdout), once(child, "exit")]);
  } catch (error) {
    abandon();
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ERR_STREAM_PREMATURE_CLOSE") throw failure(`did not finish in ${PATIENCE_MINUTES} minutes`);
    const hint = exec.installHint?.trim().replace(/\s+/g, " ").replace(/\.$/, "");
    throw failure(code === "ENOENT" ? "was not found" : `could not be run (${code})`, hint || "install it on PATH");
  } finally {
    clearTimeout(timer);
  }
  if (child.exitCode !== 0) throw failure(`failed with status ${child.exitCode ?? child.signalCode}`);

  const status = output.safeParse(parseJson(printed)).data?.status;
  const { token, clientCertificateData: cert, clientKeyData: key } = status ?? {};
  if (!token && !(cert && key)) throw failure("printed no ExecCredential with a token or a certificate");
  return {
    authorization: token ? `Bearer ${token}` : undefined,
    cert: cert || undefined,
    key: key || undefined,
    expiresAt: timeOf(status?.expirationTimestamp) ?? Infinity,
  };
}
