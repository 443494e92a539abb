import { join } from "node:path";
import { execa } from "execa";
import getPort from "get-port";
import { merged, type Json, type Manifest } from "@/lib/sample/manifest";
import { isServing } from "@/sandbox/pods";
import type { Sandbox } from "@/sandbox/sandbox";
import { findTool } from "@/sandbox/tools";
import { until } from "@/sandbox/until";
import { namespace, object, volume } from "@/test/builders";
import { Containers } from "./containers";
import { temporaryFolder } from "./sluice";

export const CHART = join(import.meta.dirname, "../../deploy/chart");
export const NAMESPACE = "ops";

export async function helm(args: string[], values: Json = {}, kubeconfig?: string): Promise<string> {
  const env = { KUBECONFIG: kubeconfig ?? "/dev/null", HOME: temporaryFolder() };
  const flags = ["--namespace", NAMESPACE, "--values", "-"];
  const input = JSON.stringify(values);
  return (await execa(await findTool("helm"), [...args, ...flags], { env, extendEnv: false, input })).stdout;
}

export const secret = (name: string, stringData: Record<string, string>): Manifest =>
  object(["v1", "Secret"], name, { stringData }, { namespace: NAMESPACE });

/** The chart, installed by helm in a namespace that enforces the restricted Pod Security Standard. */
export class Release {
  /** Stands in for the journal's volume. */
  readonly volume = temporaryFolder();

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly values: Json,
  ) {}

  /** The sandbox needs a node first. `secrets` are made before the pod. */
  static async install(sandbox: Sandbox, values: Json, ...secrets: Manifest[]): Promise<Release> {
    await sandbox.api.apply(namespace(NAMESPACE, { "pod-security.kubernetes.io/enforce": "restricted" }));
    await Promise.all(secrets.map((each) => sandbox.api.apply(each)));
    const local = { listenAddress: "127.0.0.1", ports: { api: await getPort({ host: "127.0.0.1" }) } };
    const release = new Release(sandbox, merged(local, values));
    await release.upgrade({});
    // The sandbox provisions nothing, so this is the disk for the chart's own claim.
    const [disk] = volume("sluice", { namespace: NAMESPACE });
    await sandbox.api.create(disk!);
    return release;
  }

  /** To the values that it was installed with, and these. */
  async upgrade(values: Json): Promise<void> {
    await helm(["upgrade", "--install", "sluice", CHART], merged(this.values, values), this.sandbox.kubeconfig);
  }

  pod(): Promise<Manifest> {
    const path = `/api/v1/namespaces/${NAMESPACE}/pods?labelSelector=app.kubernetes.io/name=sluice`;
    return until("Sluice's pod", async () => (await this.sandbox.api.list(path)).find(isServing));
  }

  async start(): Promise<Containers> {
    return Containers.start(this.sandbox, await this.pod(), this.volume);
  }
}
