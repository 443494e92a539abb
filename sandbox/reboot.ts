import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { conditionOf, type Condition, type Json, type Manifest } from "@/lib/sample/manifest";
import { condition, nodeConditions, SILENCE_MS, timestamp } from "@/lib/sample/statuses";
import { ignoring, type Api } from "./api";
import type { Kubelets } from "./kubelets";
import { NODES, PODS } from "./paths";
import { isServing } from "./pods";

/** How a node comes back. By default, as it was. */
export interface Boot {
  /** The new kubelet says nothing of its pods, whose statuses stay as they were, until `restartPods` is called. */
  podsStayDown?: boolean;
  /** These outlive Ready, until someone removes them. */
  taints?: readonly { key: string; effect: string }[];
  /** Conditions that are True afterwards. */
  conditions?: readonly string[];
  /** Merged into its status, such as `nodeInfo.kernelVersion` or `allocatable`. */
  nodeInfo?: Json;
  allocatable?: Json;
}

export interface Reboot extends Boot {
  staysDown?: boolean;
}

export interface Booted {
  restartPods(): void;
}

/** Switches stand-in nodes off and on. */
export class Power {
  /** By node, the pods that served when it fell silent. */
  private readonly served = new Map<string, Manifest[]>();

  constructor(
    private readonly api: Api,
    private readonly kubelets: Kubelets,
  ) {}

  /** Nothing is written: the node and its pods read Ready until the node lifecycle controller misses its Lease. */
  async off(name: string): Promise<void> {
    this.kubelets.silence(name);
    this.served.set(name, (await this.api.list(`${PODS}?fieldSelector=spec.nodeName=${name}`)).filter(isServing));
  }

  /** The node is Ready with a new boot ID. Only then are its containers reported dead, and started again. */
  async on(name: string, how: Boot = {}): Promise<Booted> {
    if (how.taints) await addTaints(this.api, `${NODES}/${name}`, how.taints);
    const added = how.conditions?.map((type) => condition(type, true, Date.now())) ?? [];
    const pods = await this.wake(name, added, {
      nodeInfo: { bootID: randomUUID(), ...how.nodeInfo },
      allocatable: how.allocatable,
    });
    const restartPods = (): void => pods.forEach((pod) => void this.kubelets.recover(pod).catch(() => {}));
    if (!how.podsStayDown) restartPods();
    return { restartPods };
  }

  /** The same boot, and the same containers. */
  async startKubelet(name: string): Promise<void> {
    const pods = await this.wake(name);
    await Promise.all(pods.map((pod) => this.kubelets.adopt(pod).catch(ignoring(404, 409, 422))));
  }

  /** A shutdown that the kubelet has time to report. The node is then off for a pod's start time. */
  async reboot(name: string, how: Reboot = {}): Promise<Booted> {
    await this.off(name);
    const down = { ...condition("Ready", false, Date.now()), lastHeartbeatTime: timestamp(Date.now() - SILENCE_MS) };
    await this.api.patch(`${NODES}/${name}/status`, { status: { conditions: [down] } }, "strategic-merge");
    const pods = this.served.get(name) ?? [];
    await Promise.all(pods.map((pod) => this.kubelets.makeUnready(pod).catch(ignoring(404, 409, 422))));
    if (how.staysDown) return { restartPods() {} };
    await sleep(this.kubelets.timing.startMs);
    return this.on(name, how);
  }

  /** A condition that the node has kept all along keeps its time of transition, and gets a new heartbeat. */
  private async wake(name: string, added: readonly Condition[] = [], rest: Json = {}): Promise<Manifest[]> {
    const node = await this.api.get(`${NODES}/${name}`);
    const conditions = [...nodeConditions(true, Date.now()), ...added].map((now) => {
      const before = conditionOf(node, now.type);
      return before?.status === now.status ? { ...now, lastTransitionTime: before.lastTransitionTime } : now;
    });
    this.kubelets.wake(await this.api.patch(`${NODES}/${name}/status`, { status: { conditions, ...rest } }));
    return this.served.get(name) ?? [];
  }
}

async function addTaints(api: Api, path: string, taints: NonNullable<Reboot["taints"]>): Promise<void> {
  const { metadata, spec }: Manifest = await api.get(path);
  const patch = {
    metadata: { resourceVersion: metadata.resourceVersion },
    spec: { taints: [...(spec?.taints ?? []), ...taints] },
  };
  // The node lifecycle controller writes taints too.
  if (!(await api.patch(path, patch).catch(ignoring(409)))) await addTaints(api, path, taints);
}
