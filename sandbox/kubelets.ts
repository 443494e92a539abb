import { randomUUID } from "node:crypto";
import { object } from "@/lib/sample/build-objects";
import { conditionOf, type Json, type Manifest } from "@/lib/sample/manifest";
import { scripted } from "@/lib/sample/script";
import { condition, nodeConditions, startedStatus, timestamp } from "@/lib/sample/statuses";
import { ignoring, isDenial, type Api } from "./api";
import { Attachments } from "./attachments";
import { recordEvent } from "./events";
import { NODES, pathOf, PODS } from "./paths";
import { containersOf, hasStarted, isFinished, isServing, isTerminating, ownerOf } from "./pods";
import { uidOf, type Watch } from "./watch";

export interface Timing {
  /** From a pod's binding until it is Ready. */
  startMs: number;
  /** From a pod's deletion until it is gone, if its grace period allows that long. */
  stopMs: number;
  /** Between two renewals of a node's Lease. A real kubelet takes 10 s. */
  leaseMs: number;
}

const RETRY_MS = 200;
const DENIED_RETRY_MS = 1000;
const TERMINATED_BY_SIGTERM = 143;
/** What containerd says of a container that it finds dead after a boot. */
const LOST = { exitCode: 255, reason: "Unknown" };

/** Stands in for every node's kubelet: it runs no containers, and reports what a kubelet would. */
export class Kubelets {
  /** Pods start at once, and their status says that they took their time. */
  hurried = false;
  private pods?: Watch;
  private nodes?: Watch;
  private readonly dead = new Set<string>();
  private readonly silent = new Set<string>();
  private readonly begun = new Map<string, "start" | "stop">();
  private readonly restarted = new Set<string>();
  private readonly attachments = new Attachments();
  private readonly awaitingVolume = new Set<string>();
  private readonly stopper = new AbortController();

  constructor(
    private readonly api: Api,
    public timing: Timing,
  ) {}

  async start(): Promise<void> {
    await this.attachments.start(this.api);
    this.nodes = await this.api.watch(NODES, (node, change) => {
      if (change === "DELETED") for (const set of [this.dead, this.silent]) set.delete(node.metadata.name);
      else this.tendNode(node);
      if (change === "ADDED") this.renewLease(node);
    });
    this.pods = await this.api.watch(PODS, (pod, change) => {
      if (change === "DELETED") this.begun.delete(uidOf(pod));
      else this.tendPod(pod, this.restarted.has(uidOf(pod)) && !isServing(pod) && !isTerminating(pod));
      if (this.attachments.release(pod, change === "DELETED")) this.retryAttaching();
    });
    this.renewLeases();
  }

  stop(): void {
    this.stopper.abort();
  }

  /** The node's kubelet writes nothing more, and what it has written stays. */
  silence(name: string): void {
    this.silent.add(name);
  }

  /** The node's kubelet runs again: it renews its Lease, and sees to the pods that were bound or deleted meanwhile. */
  wake(node: Manifest): void {
    this.silent.delete(node.metadata.name);
    this.renewLease(node);
    for (const pod of this.podsOn(node.metadata.name))
      if (isTerminating(pod) || !hasStarted(pod)) this.tendPod(pod, true);
  }

  /** A kubelet's first word on a pod whose containers did not outlive a reboot. */
  reportLost(pod: Manifest): Promise<unknown> {
    const terminated = { ...LOST, finishedAt: timestamp(Date.now()) };
    return this.report(pod, {
      conditions: ["ContainersReady", "Ready"].map((type) => condition(type, false, Date.now())),
      containerStatuses: containersOf(pod).map((each) => ({ ...each, ready: false, state: { terminated } })),
    });
  }

  /** Makes a pod Ready again, and keeps it so: the node lifecycle controller may hear of its node's return late. */
  restart(pod: Manifest): void {
    this.restarted.add(uidOf(pod));
    this.tendPod(pod, true);
  }

  private podsOn(name: string): Manifest[] {
    return this.pods?.items.filter(({ spec }) => spec?.nodeName === name) ?? [];
  }

  private isDown(name: string): boolean {
    return this.dead.has(name) || this.silent.has(name);
  }

  private tendNode(node: Manifest): void {
    const { name } = node.metadata;
    const alive = !scripted(node, "dead");
    if (conditionOf(node, "Ready") && alive !== this.dead.has(name)) return;
    if (alive) this.dead.delete(name);
    else this.dead.add(name);
    // For a dead node this does at once what the node lifecycle controller would do after most of a minute.
    this.soon(0, () => this.report(node, { conditions: nodeConditions(alive, Date.now()) }));
    for (const pod of this.podsOn(name)) {
      if (alive) this.tendPod(pod, true);
      else if (isServing(pod)) this.soon(0, () => this.makeUnready(pod));
    }
  }

  private tendPod(pod: Manifest, again = false): void {
    const node = pod.spec?.nodeName;
    const task = isTerminating(pod) ? "stop" : again || !hasStarted(pod) ? "start" : undefined;
    if (!node || !task || (!again && this.begun.get(uidOf(pod)) === task)) return;
    this.begun.set(uidOf(pod), task);
    if (task === "start" && !this.attach(pod)) return;
    const startMs = Number(scripted(pod, "startMs") ?? this.timing.startMs);
    const stopMs = Number(scripted(pod, "stopMs") ?? this.timing.stopMs);
    const graceMs = (pod.metadata.deletionGracePeriodSeconds ?? 0) * 1000;
    this.soon(task === "stop" ? Math.min(stopMs, graceMs) : this.hurried ? 0 : startMs, async () => {
      const current = this.pods?.get(uidOf(pod)) ?? pod;
      if (this.isDown(node)) return;
      if (task === "stop") await this.stopPod(current);
      else if (!isTerminating(current)) await this.startPod(current, startMs);
    });
  }

  /** A load describes a cluster that runs already, so its pods get their disks whoever else has them. */
  private attach(pod: Manifest): boolean {
    const conflict = this.hurried || hasStarted(pod) ? undefined : this.attachments.conflictOf(pod);
    if (!conflict) {
      this.awaitingVolume.delete(uidOf(pod));
      this.attachments.attach(pod);
    } else if (!this.awaitingVolume.has(uidOf(pod))) {
      this.awaitingVolume.add(uidOf(pod));
      this.soon(0, () => recordEvent(this.api, pod, conflict));
      this.soon(0, () => this.reportCreating(pod));
    }
    return !conflict;
  }

  private retryAttaching(): void {
    for (const uid of [...this.awaitingVolume]) {
      const pod = this.pods?.get(uid);
      if (pod && !isTerminating(pod)) this.tendPod(pod, true);
      else this.awaitingVolume.delete(uid);
    }
  }

  private async reportCreating(pod: Manifest): Promise<void> {
    if (!this.awaitingVolume.has(uidOf(pod))) return;
    const state = { waiting: { reason: "ContainerCreating" } };
    await this.report(pod, {
      startTime: timestamp(Date.now()),
      conditions: ["PodReadyToStartContainers", "Ready"].map((type) => condition(type, false, Date.now())),
      containerStatuses: pod.spec?.containers?.map(({ name, image }) => ({ name, image, imageID: "", state })),
    });
  }

  makeUnready(pod: Manifest): Promise<unknown> {
    this.restarted.delete(uidOf(pod));
    return this.report(pod, { conditions: [condition("Ready", false, Date.now())] });
  }

  private startPod(pod: Manifest, tookMs: number): Promise<unknown> {
    const boundAt = Date.now() - tookMs;
    const status = startedStatus(pod, boundAt, Date.now());
    status.conditions?.push(condition("PodScheduled", true, boundAt));
    status.conditions?.push(condition("PodReadyToStartContainers", true, boundAt));
    const earlier = containersOf(pod);
    status.containerStatuses = containersOf({ ...pod, status }).map((started, index) => {
      const before = earlier[index];
      if (before?.state.running && started.state.running) return { ...before, ready: started.ready };
      const again = before?.state.terminated && { restartCount: before.restartCount + 1, lastState: before.state };
      return { ...started, containerID: `containerd://${randomUUID()}`, ...again };
    });
    if (hasStarted(pod)) delete status.startTime;
    return this.report(pod, status);
  }

  private async stopPod(pod: Manifest): Promise<void> {
    // A kubelet gives every pod a terminal phase first. Only Jobs and pods that linger show it, so the rest save a write.
    if (ownerOf(pod)?.kind === "Job" || pod.metadata.finalizers) await this.finish(pod);
    try {
      await this.api.delete(pod, { gracePeriodSeconds: 0, preconditions: { uid: uidOf(pod) } });
    } catch (error) {
      if (!isDenial(error)) throw error;
      await this.finish(pod);
      this.soon(DENIED_RETRY_MS, () => this.stopPod(this.pods?.get(uidOf(pod)) ?? pod));
    }
  }

  private async finish(pod: Manifest): Promise<void> {
    if (isFinished(pod)) return;
    const state = { terminated: { exitCode: TERMINATED_BY_SIGTERM, finishedAt: timestamp(Date.now()) } };
    await this.report(pod, {
      phase: "Failed",
      conditions: [condition("Ready", false, Date.now())],
      containerStatuses: pod.spec?.containers?.map(({ name, image }) => ({ name, image, imageID: image, state })),
    });
  }

  /** The UID makes the API server refuse it for a namesake. */
  private report(subject: Manifest, status: Json): Promise<unknown> {
    const patch = { metadata: { uid: uidOf(subject) }, status };
    return this.api.patch(`${pathOf(subject)}/status`, patch, "strategic-merge");
  }

  private renewLeases(): void {
    for (const node of this.nodes?.items ?? []) this.renewLease(node);
    this.soon(this.timing.leaseMs, async () => this.renewLeases());
  }

  private renewLease({ metadata: { name, uid } }: Manifest): void {
    this.soon(0, async () => {
      if (this.isDown(name)) return;
      const renewTime = new Date().toISOString().replace("Z", "000Z");
      // A kubelet renews after a quarter of the duration.
      const spec = { holderIdentity: name, leaseDurationSeconds: Math.ceil(this.timing.leaseMs / 250), renewTime };
      const metadata = { ownerReferences: [{ apiVersion: "v1", kind: "Node", name, uid }] };
      await this.api.apply(
        object(["coordination.k8s.io/v1", "Lease"], name, { metadata, spec }, { namespace: "kube-node-lease" }),
      );
    });
  }

  /** Tries until the work is done or its object is no more, so that it outlasts a restart of the API server. */
  private soon(delayMs: number, work: () => Promise<unknown>): void {
    const attempt = (): void => {
      if (this.stopper.signal.aborted) return;
      work()
        .catch(ignoring(404, 409, 422))
        .catch(() => this.soon(RETRY_MS, work));
    };
    setTimeout(attempt, delayMs).unref();
  }
}
