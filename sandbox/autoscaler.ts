import { setTimeout as sleep } from "node:timers/promises";
import { dump } from "js-yaml";
import { object, ZONE } from "@/lib/sample/build-objects";
import { conditionOf, type Manifest } from "@/lib/sample/manifest";
import { ignoring, type Api } from "./api";
import { recordEvent } from "./events";
import { misfit } from "./fit";
import { nodeLike } from "./node-like";
import { NODES, PODS, VOLUMES } from "./paths";
import { isFinished, isTerminating, ownerOf } from "./pods";
import { uidOf, type Watch } from "./watch";

export interface Autoscaling {
  /** The group is the nodes whose label `pool` is this. New ones are like those that it has at first. */
  pool: string;
  max: number;
  /** From the decision to grow until the node is there. Infinity is a cloud that is out of machines. */
  joinMs?: number;
  /** How long a node is empty and unshielded before it is deleted. */
  unneededMs?: number;
  /** It writes no status ConfigMap, like one that a provider runs. */
  hidden?: boolean;
}

const SCAN_MS = 200;
const SHIELD = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

const isDaemon = (pod: Manifest): boolean => ownerOf(pod)?.kind === "DaemonSet";

const isUnschedulable = (pod: Manifest): boolean =>
  conditionOf(pod, "PodScheduled")?.reason === "Unschedulable" &&
  !(pod.spec?.nodeName || pod.status?.nominatedNodeName || isTerminating(pod) || isDaemon(pod));

const isJoining = ({ spec }: Manifest): boolean =>
  spec?.taints?.some(({ key }) => key === "node.kubernetes.io/not-ready") ?? false;

/** Stands in for cluster-autoscaler with one node group, which it grows by one node at a time. */
export class Autoscaler {
  /** The names of the nodes that it has added. */
  readonly added: string[] = [];
  private coming?: { name: string; model: Manifest; at: number };
  private readonly told = new Map<string, string>();
  private readonly emptySince = new Map<string, number>();
  private readonly models: Manifest[];
  private status = "";
  private stopped = false;
  private running?: Promise<void>;

  private constructor(
    private readonly api: Api,
    private readonly group: Required<Autoscaling>,
    private readonly watches: Record<"pods" | "nodes" | "volumes", Watch>,
  ) {
    this.models = [...new Map(this.members.map((node) => [node.metadata.labels?.[ZONE], node])).values()];
    if (this.models.length === 0) throw new Error(`No node has the label pool=${group.pool}`);
  }

  static async start(api: Api, group: Autoscaling): Promise<Autoscaler> {
    const [pods, nodes, volumes] = await Promise.all([api.watch(PODS), api.watch(NODES), api.watch(VOLUMES)]);
    const settings = { joinMs: 2000, unneededMs: 600_000, hidden: false, ...group };
    const autoscaler = new Autoscaler(api, settings, { pods, nodes, volumes });
    await autoscaler.writeStatus();
    autoscaler.running = autoscaler.run();
    return autoscaler;
  }

  /** No node is on its way, and no pod would get one. */
  get isIdle(): boolean {
    return !this.coming && (this.isFull || !this.waiting.some((pod) => this.modelFor(pod)));
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.running;
    for (const watch of Object.values(this.watches)) watch.stop();
  }

  private get members(): Manifest[] {
    return this.watches.nodes.items.filter(({ metadata }) => metadata.labels?.pool === this.group.pool);
  }

  private get isFull(): boolean {
    return this.members.length >= this.group.max;
  }

  /** Pods that fit a node which it has added are left to the scheduler. */
  private get waiting(): Manifest[] {
    const { pods, volumes } = this.watches;
    const fresh = this.members.filter(({ metadata }) => this.added.includes(metadata.name));
    return pods.items.filter(
      (pod) => isUnschedulable(pod) && fresh.every((node) => misfit(pod, node, this.podsOn(node), volumes.items)),
    );
  }

  private podsOn({ metadata }: Manifest): Manifest[] {
    return this.watches.pods.items.filter((pod) => pod.spec?.nodeName === metadata.name && !isFinished(pod));
  }

  private misfitOnNew(pod: Manifest, model: Manifest): string | undefined {
    return misfit(pod, nodeLike(model, "new"), this.podsOn(model).filter(isDaemon), this.watches.volumes.items);
  }

  private modelFor(pod: Manifest): Manifest | undefined {
    return this.models.find((model) => !this.misfitOnNew(pod, model));
  }

  private async run(): Promise<void> {
    while (!this.stopped) {
      // What fails, as while the API server restarts, is tried again at the next scan.
      await this.scan().catch(() => undefined);
      await sleep(SCAN_MS);
    }
  }

  private async scan(): Promise<void> {
    await (this.coming ? this.join(this.coming) : this.grow());
    await this.shrink();
    await this.writeStatus();
  }

  private async grow(): Promise<void> {
    const { pool, max, joinMs } = this.group;
    const { waiting, isFull, members } = this;
    const model = isFull ? undefined : waiting.map((pod) => this.modelFor(pod)).find(Boolean);
    if (model) this.coming = { name: `${pool}-new-${this.added.length + 1}`, model, at: Date.now() + joinMs };
    for (const pod of waiting) {
      const misfits = this.models.map((each) => this.misfitOnNew(pod, each));
      const why = isFull ? "max node group size reached" : misfits.every(Boolean) && misfits[0];
      const growth = `[{${pool} ${members.length}->${members.length + 1} (max: ${max})}]`;
      if (why) await this.tell(pod, "NotTriggerScaleUp", `pod didn't trigger scale-up: 1 ${why}`);
      else await this.tell(pod, "TriggeredScaleUp", `pod triggered scale-up: ${growth}`);
    }
  }

  private async join({ name, model, at }: NonNullable<Autoscaler["coming"]>): Promise<void> {
    const joined = this.members.find(({ metadata }) => metadata.name === name);
    if (joined && !isJoining(joined)) this.coming = undefined;
    if (Date.now() < at || this.added.includes(name)) return;
    await this.api.create(nodeLike(model, name)).catch(ignoring(409));
    this.added.push(name);
  }

  private async shrink(): Promise<void> {
    for (const node of this.members) {
      const pods = this.podsOn(node);
      const isNeeded = node.metadata.annotations?.[SHIELD] === "true" || !pods.every(isDaemon);
      const since = isNeeded ? undefined : (this.emptySince.get(uidOf(node)) ?? Date.now());
      if (since === undefined) this.emptySince.delete(uidOf(node));
      else this.emptySince.set(uidOf(node), since);
      if (since === undefined || Date.now() - since < this.group.unneededMs) continue;
      await this.api.delete(node, { preconditions: { resourceVersion: node.metadata.resourceVersion } });
      await Promise.all(pods.map((pod) => this.api.delete(pod, { gracePeriodSeconds: 0 }).catch(ignoring(404))));
    }
  }

  private async tell(pod: Manifest, reason: string, message: string): Promise<void> {
    if (this.told.get(uidOf(pod)) === message) return;
    await recordEvent(this.api, pod, { type: "Normal", component: "cluster-autoscaler", reason, message });
    this.told.set(uidOf(pod), message);
  }

  private async writeStatus(): Promise<void> {
    const { pool, max, hidden } = this.group;
    const total = this.members.length;
    const target = total + Number(this.coming !== undefined && !this.added.includes(this.coming.name));
    const health = { status: "Healthy", nodeCounts: { registered: { total, ready: total } } };
    const scaleUp = { status: this.coming ? "InProgress" : "NoActivity" };
    const group = { name: pool, health: { ...health, cloudProviderTarget: target, minSize: 0, maxSize: max }, scaleUp };
    const status = dump(
      { autoscalerStatus: "Running", clusterWide: { health, scaleUp }, nodeGroups: [group] },
      { noRefs: true },
    );
    if (hidden || status === this.status) return;
    await this.api.apply({ ...AUTOSCALER_STATUS, data: { status } });
    this.status = status;
  }
}

export const AUTOSCALER_STATUS = object(
  ["v1", "ConfigMap"],
  "cluster-autoscaler-status",
  {},
  { namespace: "kube-system" },
);
