import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { V1Container, V1EnvVar, V1PodSpec, V1Volume } from "@kubernetes/client-node";
import { execa } from "execa";
import type { Manifest } from "@/lib/sample/manifest";
import type { Sandbox } from "@/sandbox/sandbox";
import { findTool } from "@/sandbox/tools";
import { until } from "@/sandbox/until";
import { tokenOf } from "./accounts";
import { BIN, temporaryFolder } from "./sluice";

/** A pod's containers as processes on loopback, with the arguments, variables and volumes that its spec gives them. */
export class Containers {
  /** All that they have printed. */
  log = "";
  /** Every value that reached them from a Secret, and the service account's token. */
  readonly credentials: string[] = [];
  private readonly spec: V1PodSpec;
  private readonly processes: { kill(): boolean; ended: Promise<unknown> }[] = [];

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly pod: Manifest,
    private readonly claimed: string,
  ) {
    this.spec = pod.spec as V1PodSpec;
  }

  /** Resolves once their probes pass. `claimed` is the folder for the pod's claim. */
  static async start(sandbox: Sandbox, pod: Manifest, claimed: string): Promise<Containers> {
    const containers = new Containers(sandbox, pod, claimed);
    const token = await tokenOf(sandbox, pod.metadata.namespace!, containers.spec.serviceAccountName!);
    containers.credentials.push(token);
    const kubeconfig = sandbox.kubeconfigFor({ token });
    try {
      await Promise.all(containers.spec.containers.map((container) => containers.run(container, kubeconfig)));
    } catch (error) {
      await containers.stop();
      throw error;
    }
    return containers;
  }

  url(port: string): string {
    const found = this.spec.containers.flatMap(({ ports = [] }) => ports).find(({ name }) => name === port);
    return `http://127.0.0.1:${found?.containerPort}`;
  }

  /** Calls the port `api` with a bearer token, and POSTs if there is a body. */
  call(token: string, path: string, body?: object): Promise<Response> {
    const headers = { authorization: `Bearer ${token}` };
    return fetch(this.url("api") + path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
  }

  /** The log, and the bytes of every file on the claimed volume. */
  get written(): string {
    const files = readdirSync(this.claimed, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
    return [this.log, ...files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1"))].join("\n");
  }

  /** With SIGTERM, as a kubelet would. */
  async stop(): Promise<void> {
    for (const { kill } of this.processes) kill();
    await Promise.all(this.processes.map(({ ended }) => ended));
  }

  private async run(container: V1Container, kubeconfig: string): Promise<void> {
    const { name, args = [], env: variables = [], volumeMounts = [], readinessProbe, livenessProbe } = container;
    const mounts = volumeMounts.map(({ mountPath }) => ({ mountPath, folder: temporaryFolder() }));
    const localize = (text: string): string =>
      mounts.reduce(
        (all, { mountPath, folder }) => all.replaceAll(new RegExp(`(?<=[= [])${mountPath}/`, "g"), `${folder}/`),
        text,
      );
    for (const [index, mount] of mounts.entries()) {
      const volume = this.spec.volumes!.find((each) => each.name === volumeMounts[index]!.name)!;
      if (volume.persistentVolumeClaim) mount.folder = this.claimed;
      for (const [file, text] of await this.filesOf(volume)) writeFileSync(join(mount.folder, file), localize(text));
    }
    const values = await Promise.all(variables.map(async (each) => [each.name, await this.valueOf(each)]));
    const env = { ...Object.fromEntries(values), KUBECONFIG: kubeconfig };
    const [file, ...first] = name === "sluice" ? [process.execPath, BIN] : [await findTool("oauth2-proxy")];

    const child = execa(file!, [...first, ...args.map(localize)], { env, extendEnv: false, reject: false, all: true });
    child.all.on("data", (chunk: Buffer) => (this.log += chunk.toString()));
    this.processes.push({ kill: () => child.kill(), ended: child });
    for (const probe of [livenessProbe, readinessProbe]) {
      const { path, port } = probe!.httpGet!;
      await until(`${name} to answer ${path}`, async () => {
        if (child.exitCode !== null) throw new Error(`The container ${name} ended:\n${this.log}`);
        return (await fetch(this.url(String(port)) + path).catch(() => undefined))?.ok;
      });
    }
  }

  private async filesOf({ configMap, secret }: V1Volume): Promise<[name: string, text: string][]> {
    if (configMap) return Object.entries(await this.dataOf("configmaps", configMap.name!));
    const items = secret?.items ?? [];
    return Promise.all(items.map(async ({ key, path }) => [path, await this.secretAt(secret!.secretName!, key)]));
  }

  private async valueOf({ value, valueFrom: { fieldRef, secretKeyRef } = {} }: V1EnvVar): Promise<unknown> {
    if (fieldRef) return this.pod.metadata[fieldRef.fieldPath.replace("metadata.", "")];
    return secretKeyRef ? this.secretAt(secretKeyRef.name!, secretKeyRef.key) : value;
  }

  private async secretAt(name: string, key: string): Promise<string> {
    const value = Buffer.from((await this.dataOf("secrets", name))[key]!, "base64").toString();
    this.credentials.push(value);
    return value;
  }

  private async dataOf(plural: string, name: string): Promise<Record<string, string>> {
    const path = `/api/v1/namespaces/${this.pod.metadata.namespace}/${plural}/${name}`;
    return (await this.sandbox.api.get<{ data: Record<string, string> }>(path)).data;
  }
}
