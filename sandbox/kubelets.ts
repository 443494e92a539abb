import { object } from "@/lib/sample/build-objects";
import { conditionOf, type Json, type Manifest } from "@/lib/sample/manifest";
import { scripted } from "@/lib/sample/script";
import { condition, nodeConditions, startedStatus, timestamp } from "@/lib/sample/statuses";
import { ignoring, isDenial, type Api } from "./api";
import { Attachments } from "./attachments";
import { recordEvent } from "./events";
import { NODES, pathOf, PODS } from "./paths";
import { hasStarted, isFinished, isServing, isTerminating, ownerOf } from "./pods";
import { uidOf, type Watch } from "./watch";

export interface Timing {
  /** From a pod's binding until it is Ready. */
  startMs: number;
  /** From a pod's deletion until it is gone, if its grace period allows that long. */
  stopMs: number;
}

const LEASE_RENEWAL_MS = 10_000;
const RETRY_MS = 200;
const DENIED_RETRY_MS = 1000;
const TERMINATED_BY_SIGTERM = 143;

/** Stands in for every node's kubelet: it runs no containers, and reports what a kubelet would. */
export class Kubelets {
  /** Pods start at once, and their status says that they took their time. */
  hurried = false;
  private pods?: Watch;
  private nodes?: Watch;
  private readonly dead = new Set<string>();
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
      if (change === "DELETED") this.dead.delete(node.metadata.name);
      else this.tendNode(node);
    });
    this.pods = await this.api.watch(PODS, (pod, change) => {
      if (change === "DELETED") this.begun.delete(uidOf(pod));
      else this.tendPod(pod, this.restarted.has(uidOf(pod)) && !isServing(pod) && !isTerminating(pod));
      if (this.attachments.release(pod, change === "DELETED")) this.retryAttaching();
    });
    const renewal = setInterval(() => this.renewLeases(), LEASE_RENEWAL_MS);
    this.stopper.signal.addEventListener("abort", () => clearInterval(renewal));
  }

  stop(): void {
    this.stopper.abort();
  }

  /** Starts a pod's containers again, and keeps them Ready: the node lifecycle controller may hear of a reboot late. */
  restart(pod: Manifest): void {
    this.restarted.add(uidOf(pod));
    this.tendPod(pod, true);
  }

  private tendNode(node: Manifest): void {
    const { name } = node.metadata;
    const alive = !scripted(node, "dead");
    if (conditionOf(node, "Ready") && alive !== this.dead.has(name)) return;
    if (alive) this.dead.delete(name);
    else this.dead.add(name);
    // For a dead node this does at once what the node lifecycle controller would do after most of a minute.
    this.soon(0, () => this.report(node, { conditions: nodeConditions(alive, Date.now()) }));
    for (const pod of this.pods?.items.filter(({ spec }) => spec?.nodeName === name) ?? []) {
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
      if (this.dead.has(node)) return;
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
    const renewTime = new Date().toISOString().replace("Z", "000Z");
    for (const { metadata } of this.nodes?.items.filter((node) => !scripted(node, "dead")) ?? []) {
      const spec = { holderIdentity: metadata.name, leaseDurationSeconds: 40, renewTime };
      const lease = object(
        ["coordination.k8s.io/v1", "Lease"],
        metadata.name,
        { spec },
        { namespace: "kube-node-lease" },
      );
      this.soon(0, () => this.api.apply(lease));
    }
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
