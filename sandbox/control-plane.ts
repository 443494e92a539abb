import { generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import getPort from "get-port";
import { Api, type Credentials } from "./api";
import { writeKubeconfig } from "./kubeconfig";
import { tether, tetherFolder, type Tethered } from "./tether";
import { findTool, type ToolName } from "./tools";
import { until } from "./until";

const LOOPBACK = "127.0.0.1";
const CONTROLLERS = [
  ...["deployment", "replicaset", "replicationcontroller", "statefulset", "daemonset", "job", "disruption"],
  ...["nodelifecycle", "taint-eviction-controller", "garbagecollector", "podgc", "namespace", "resourcequota"],
  ...["persistentvolume-binder", "pvc-protection", "pv-protection", "ephemeral-volume"],
  ...["serviceaccount", "clusterrole-aggregation"],
];
/** Only real pods have addresses. */
const FOR_REAL_NODES = ["endpointslice"];
export const SERVICE_RANGE = "10.96.0.0/16";

/** A network namespace to run in. */
interface Enclosure {
  /** The command that runs another in it. */
  enter: readonly string[];
  /** It leads there from the host's loopback. */
  port: number;
}

/** Kubernetes' own programs, on loopback and in a temporary folder, so any number can run side by side. */
export class ControlPlane {
  readonly credentials: Credentials = { url: "", ca: "", token: randomUUID() };
  readonly api = new Api(this.credentials);
  private readonly programs = new Map<ToolName, Tethered>();
  private readonly removeFolder: () => Promise<unknown>;
  private apiServerFlags: readonly string[] = [];

  private constructor(
    readonly folder: string,
    private readonly enclosure?: Enclosure,
  ) {
    this.removeFolder = tetherFolder(folder);
  }

  static async create(enclosure?: Enclosure): Promise<ControlPlane> {
    return new ControlPlane(await mkdtemp(path.join(tmpdir(), "sluice-sandbox-")), enclosure);
  }

  /** The API server's certificate, with its authority, and its key. */
  get tlsFiles(): { cert: string; key: string } {
    return { cert: this.file("apiserver.crt"), key: this.file("apiserver.key") };
  }

  async startApiServer(extraFlags: readonly string[]): Promise<void> {
    const keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
    await writeFile(this.file("accounts.key"), keys.privateKey.export({ type: "sec1", format: "pem" }));
    await writeFile(this.file("tokens.csv"), `${this.credentials.token},admin,admin,system:masters\n`);
    // etcd's names for Unix sockets look like HOST:PORT and are relative to the working folder.
    await this.run("etcd", [
      "--data-dir=etcd",
      "--listen-client-urls=unix://etcd:1",
      "--advertise-client-urls=unix://etcd:1",
      "--listen-peer-urls=unix://etcd:2",
      "--unsafe-no-fsync",
    ]);
    const port = this.enclosure?.port ?? (await getPort({ host: LOOPBACK }));
    this.credentials.url = `https://${LOOPBACK}:${port}`;
    this.apiServerFlags = [
      "--etcd-servers=unix://etcd:1",
      `--bind-address=${this.enclosure ? "0.0.0.0" : LOOPBACK}`,
      `--advertise-address=${LOOPBACK}`,
      `--secure-port=${port}`,
      `--cert-dir=${this.folder}`,
      "--endpoint-reconciler-type=none",
      // A webhook's Service is then reached through its endpoints, of which it has none, and never at its cluster IP.
      "--enable-aggregator-routing",
      `--service-cluster-ip-range=${SERVICE_RANGE}`,
      "--kubelet-preferred-address-types=InternalIP",
      "--token-auth-file=tokens.csv",
      "--authorization-mode=RBAC",
      "--service-account-issuer=https://sandbox.invalid",
      "--service-account-key-file=accounts.key",
      "--service-account-signing-key-file=accounts.key",
      // No pod calls the API server, so it need not wait for its namespace's account.
      "--disable-admission-plugins=ServiceAccount",
      "--allow-privileged",
      ...extraFlags,
    ];
    await this.restartApiServer();
  }

  async restartApiServer(): Promise<void> {
    await this.programs.get("kube-apiserver")?.stop();
    await this.run("kube-apiserver", this.apiServerFlags);
    await until("the API server", async () => {
      this.assertRunning();
      this.credentials.ca = await readFile(this.tlsFiles.cert, "utf8").catch(() => "");
      return this.api.get("/readyz").catch(() => false);
    });
  }

  async startControllers(nodeGraceSeconds = 50): Promise<void> {
    const shared = [
      `--kubeconfig=${writeKubeconfig(this.folder, this.credentials, { token: this.credentials.token })}`,
      "--leader-elect=false",
      "--secure-port=0",
      "--kube-api-qps=500",
      "--kube-api-burst=1000",
    ];
    // It then retries every Pending pod at its half-minutely sweep, where by default a pod may wait five minutes.
    await this.run("kube-scheduler", [...shared, "--pod-max-in-unschedulable-pods-duration=1s"]);
    await this.run("kube-controller-manager", [
      ...shared,
      `--controllers=${[...CONTROLLERS, ...(this.enclosure ? FOR_REAL_NODES : [])].join(",")}`,
      `--node-monitor-grace-period=${nodeGraceSeconds}s`,
      "--node-monitor-period=200ms",
      "--pvclaimbinder-sync-period=1s",
    ]);
  }

  assertRunning(): void {
    for (const program of this.programs.values()) program.assertRunning();
  }

  async stop(): Promise<void> {
    this.api.close();
    await Promise.all([...this.programs.values()].map((program) => program.stop()));
    await this.removeFolder();
  }

  private file(name: string): string {
    return path.join(this.folder, name);
  }

  private async run(name: ToolName, flags: readonly string[]): Promise<void> {
    const [file = "", ...rest] = [...(this.enclosure?.enter ?? []), await findTool(name), ...flags];
    this.programs.set(name, tether(file, rest, this.folder));
  }
}
