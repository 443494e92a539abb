import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa, type ResultPromise } from "execa";
import pLimit from "p-limit";
import type { Labels } from "@/lib/cluster/selector";
import { conditionOf, type Manifest } from "@/lib/sample/manifest";
import { ignoring, type Api } from "../api";
import { NODES } from "../paths";
import { tether, type Tethered } from "../tether";
import { until } from "../until";
import { IMAGE } from "./image";
import { addressOf, GATEWAY, podRangeOf, type Network } from "./network";
import { cniSettings, containerdSettings, kubeletSettings, STATIC_PODS } from "./settings";

/** On a node. A pod with a script has it as /machine. */
export const MACHINE = "/var/lib/machine";
export const SSH = path.join(import.meta.dirname, "client", "ssh");
const SHUTDOWN_MS = 1000;
const USUAL_OFF_MS = 3000;

export interface Site {
  api: Api;
  network: Network;
  /** Holds a folder for each node. */
  disks: string;
  /** For the scripts in `machine/`. */
  env: Record<string, string>;
  labels: Labels;
  leaseMs: number;
}

/** containerd and a kubelet, in namespaces of their own. What is on its disk outlasts a reboot. */
export class RealNode {
  /** How long a reboot that was asked for on the node keeps it off. With Infinity it stays off. */
  offMs = USUAL_OFF_MS;
  /** How often it has been switched on since the last reset. */
  boots = 0;
  private running?: { machine: Tethered; link: string; bootID: string };
  private readonly inTurn = pLimit(1);
  /** Any use of the power switch calls off a reboot that is under way. */
  private rebooting?: object;
  private readonly listening = setInterval(() => void this.obeyReboot(), 100);

  constructor(
    readonly name: string,
    private readonly index: number,
    private readonly site: Site,
  ) {}

  get isOn(): boolean {
    return this.running !== undefined;
  }

  /** Where the host finds a file of the node's /var/lib, /var/log or /home, in which `ssh` starts. */
  file(name: string): string {
    return path.join(this.site.disks, this.name, name);
  }

  async install(): Promise<void> {
    const { env, leaseMs } = this.site;
    for (const folder of ["home", "var/log", "var/lib/cni-settings", MACHINE, STATIC_PODS])
      await mkdir(this.file(folder), { recursive: true });
    const files = {
      path: env.PATH ?? "",
      "containerd.toml": containerdSettings(env.PROGRAMS),
      "kubelet.json": JSON.stringify(kubeletSettings(leaseMs)),
      "var/lib/cni-settings/pods.conflist": JSON.stringify(cniSettings(podRangeOf(this.index))),
    };
    for (const [name, text] of Object.entries(files)) await writeFile(this.file(name), text);
  }

  /** Runs a shell command on the node. It rejects if that fails. */
  run(command: string): ResultPromise<{ env: Record<string, string> }> {
    return execa(SSH, [this.name, command], { env: { SANDBOX_NODES: this.site.disks } as Record<string, string> });
  }

  /** Its link goes first, so that no connection is closed in good order. */
  powerOff(): Promise<void> {
    this.rebooting = undefined;
    return this.inTurn(() => this.cutPower());
  }

  /** Returns once the node is Ready under its new boot ID. */
  async powerOn(): Promise<void> {
    this.rebooting = undefined;
    await this.inTurn(() => this.boot());
    await this.untilReady();
  }

  /** Its containers run on. */
  async stopKubelet(): Promise<void> {
    await this.run("stop-kubelet");
  }

  async startKubelet(): Promise<void> {
    await this.run("rm -f /run/kubelet.stopped");
    await this.untilReady();
  }

  /** Gives the application's image another name on this node alone, and returns it. No other node can pull it. */
  async addImage(name: string): Promise<string> {
    const image = `sandbox.invalid/${name}:1`;
    await this.run(`ctr --namespace k8s.io images tag --force ${IMAGE} ${image}`);
    return image;
  }

  /** A kubelet looks at once for a new file, and every 20 s otherwise. */
  async addStaticPod(pod: Manifest): Promise<void> {
    await writeFile(this.file(`${STATIC_PODS}/${pod.metadata.name}.json`), JSON.stringify(pod));
  }

  /** On, with a kubelet, and without the files that a test has put there. */
  async reset(): Promise<void> {
    if (this.rebooting || existsSync(this.file(`${MACHINE}/reboot`))) await this.powerOff();
    this.rebooting = undefined;
    await this.inTurn(() => this.boot());

    for (const folder of ["home", MACHINE, STATIC_PODS])
      for (const name of await readdir(this.file(folder)))
        await rm(this.file(`${folder}/${name}`), { recursive: true });
    await this.startKubelet();
    this.offMs = USUAL_OFF_MS;
    this.boots = 0;
  }

  async stop(): Promise<void> {
    clearInterval(this.listening);
    await this.powerOff();
  }

  private async obeyReboot(): Promise<void> {
    if (this.rebooting || !this.running || !existsSync(this.file(`${MACHINE}/reboot`))) return;
    const reboot = (this.rebooting = {});
    const step = (work: () => Promise<void>): Promise<unknown> =>
      this.inTurn(async () => this.rebooting === reboot && work());
    await Promise.all([
      sleep(SHUTDOWN_MS),
      execa("flock", ["--wait=10", this.file("sessions"), "true"], { reject: false }),
    ]);
    await step(() => this.cutPower());
    if (this.offMs === Infinity) return;
    await sleep(this.offMs, undefined, { ref: false });
    await step(() => this.boot());
    if (this.rebooting === reboot) this.rebooting = undefined;
  }

  private async cutPower(): Promise<void> {
    const { running } = this;
    if (!running) return;
    this.running = undefined;
    await rm(this.file("pid"));
    // A node that has only just been switched on has no link yet.
    await this.site.network.run(`ip link delete ${running.link} || true`);
    await running.machine.stop();
    await rm(this.file(`${MACHINE}/reboot`), { force: true });
  }

  private async boot(): Promise<void> {
    if (this.running) return;
    const { network, labels } = this.site;
    const bootID = randomUUID();
    const link = `node-${bootID.slice(0, 8)}`;
    const machine = tether("unshare", ["--net", "plug-in"], this.file("."), {
      ...this.site.env,
      NODE: this.name,
      ADDRESS: addressOf(this.index),
      MAC: `02:00:00:00:01:${this.index.toString(16).padStart(2, "0")}`,
      GATEWAY,
      LINK: link,
      NETWORK_PID: `${network.pid}`,
      BOOT_ID: bootID,
      LABELS: Object.entries(labels)
        .map((pair) => pair.join("="))
        .join(),
    });
    this.running = { machine, link, bootID };
    this.boots += 1;
    // Until it has its own namespaces, `ssh` would enter the host's.
    await until(`${this.name} to boot`, () => {
      machine.assertRunning();
      return existsSync(`/proc/${machine.pid}/root/run/kubelet.pid`);
    });
    await writeFile(this.file("pid"), `${machine.pid}`);
  }

  private async untilReady(): Promise<void> {
    const isReady = async (): Promise<boolean> => {
      this.running?.machine.assertRunning();
      const node = await this.site.api.get(`${NODES}/${this.name}`).catch(ignoring(404));
      const { bootID } = (node?.status?.nodeInfo ?? {}) as { bootID?: string };
      return node !== undefined && bootID === this.running?.bootID && conditionOf(node, "Ready")?.status === "True";
    };
    await until(`${this.name} to be Ready`, isReady, 180_000).catch(async (error: unknown) => {
      const log = await readFile(this.file("var/log/kubelet.log"), "utf8").catch(() => "");
      throw new Error(`${String(error)}\nIts kubelet's last words:\n${log.slice(-2000)}`);
    });
  }
}
