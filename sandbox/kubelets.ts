import { object } from "@/lib/sample/build-objects";
import { conditionOf, type Json, type Manifest, type Status } from "@/lib/sample/manifest";
import { scripted } from "@/lib/sample/script";
import { condition, nodeConditions } from "@/lib/sample/statuses";
import { ignoring, isDenial, type Api } from "./api";
import { Attachments } from "./attachments";
import { recordEvent } from "./events";
import { kubeletRefusal } from "./fit";
import {
  creatingStatus,
  endedStatus,
  hasProbe,
  lostStatus,
  rejectedStatus,
  runningStatus,
  stopOf,
  unready,
} from "./pod-statuses";
import { NODES, pathOf, PODS } from "./paths";
import { containersOf, hasStarted, isFinished, isMirror, isServing, isTerminating } from "./pods";
import { uidOf, type Watch } from "./watch";

export interface Timing {
  /** From a pod's binding until it is Ready. */
  startMs: number;
  /** From a pod's deletion until it is gone, if its grace period allows that long. */
  stopMs: number;
  /** Between two renewals of a node's Lease. With many nodes it is longer, up to a real kubelet's 10 s. */
  leaseMs: number;
}

const REAL_LEASE_MS = 10_000;
/** Quick renewals on many nodes would keep the API server busy. */
const LEASE_MS_PER_NODE = 100;
const RETRY_MS = 200;
const DENIED_RETRY_MS = 1000;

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

  /** After a reboot: reports the pod's containers dead, and starts them again if the pod allows it. */
  async recover(pod: Manifest): Promise<void> {
    const status = lostStatus(pod);
    await this.report(pod, status);
    if (status.phase !== "Failed") this.restart(pod);
  }

  /** A new kubelet finds the containers running, and counts those with a probe unready until it has probed them. */
  async adopt(pod: Manifest): Promise<void> {
    if (hasProbe(pod)) await this.report(pod, unready(pod.status ?? {}));
    this.restart(pod);
  }

  /** Makes a pod Ready again, and keeps it so: the node lifecycle controller may hear of its node's return late. */
  private restart(pod: Manifest): void {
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
    if (task === "stop")
      return this.later(pod, isMirror(pod) ? 0 : stopOf(pod, this.timing.stopMs).ms, (now) => this.stopPod(now));
    const isNew = !this.hurried && !pod.status?.startTime && !isMirror(pod);
    const rejection = isNew && this.rejectionOf(pod);
    if (rejection) return this.later(pod, 0, (now) => this.report(now, rejection));
    if (!this.attach(pod)) return;
    const startMs = Number(scripted(pod, "startMs") ?? this.timing.startMs);
    const startsAt = Date.now() + (this.hurried ? 0 : startMs);
    this.later(pod, 0, async (current) => {
      if (isNew && !isTerminating(current)) await this.report(current, creatingStatus(current, true));
      this.later(pod, startsAt - Date.now(), async (now) => isTerminating(now) || this.startPod(now, startMs));
    });
  }

  /** Works on the pod as it is by then, unless its kubelet is down. */
  private later(pod: Manifest, delayMs: number, work: (current: Manifest) => Promise<unknown>): void {
    this.soon(delayMs, async () => this.isDown(pod.spec?.nodeName ?? "") || work(this.pods?.get(uidOf(pod)) ?? pod));
  }

  /** What the scheduler has placed fits. */
  private rejectionOf(pod: Manifest): Status | undefined {
    if (conditionOf(pod, "PodScheduled")) return undefined;
    const node = this.nodes?.items.find(({ metadata }) => metadata.name === pod.spec?.nodeName);
    if (!node) return undefined;
    const admitted = this.podsOn(node.metadata.name).filter((other) => other.status?.startTime && !isFinished(other));
    const reason = kubeletRefusal(pod, node, admitted);
    return reason ? rejectedStatus(reason) : undefined;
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
      this.soon(0, async () => this.awaitingVolume.has(uidOf(pod)) && this.report(pod, creatingStatus(pod, false)));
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

  makeUnready(pod: Manifest): Promise<unknown> {
    this.restarted.delete(uidOf(pod));
    return this.report(pod, { conditions: [condition("Ready", false, Date.now())] });
  }

  private async startPod(pod: Manifest, tookMs: number): Promise<void> {
    const status = runningStatus(pod, tookMs);
    const awaitsProbe = hasProbe(pod) && !this.hurried && !containersOf(pod).some(({ state }) => state.running);
    // Two starts of one pod can overlap, and the later must not make it unready again.
    if (awaitsProbe) await this.report(pod, unready(status), pod.metadata.resourceVersion).catch(ignoring(409));
    await this.report(pod, status);
  }

  private async stopPod(pod: Manifest): Promise<void> {
    if (!isMirror(pod) && !isFinished(pod))
      await this.report(pod, endedStatus(pod, stopOf(pod, this.timing.stopMs).exitCode));
    try {
      await this.api.delete(pod, { gracePeriodSeconds: 0, preconditions: { uid: uidOf(pod) } });
    } catch (error) {
      if (!isDenial(error)) throw error;
      return this.later(pod, DENIED_RETRY_MS, (now) => this.stopPod(now));
    }
    // Without a grace period it was a reset's doing.
    if (isMirror(pod) && pod.metadata.deletionGracePeriodSeconds) await this.mirrorAgain(pod);
  }

  /** The static pod has run on, so its new mirror has the old one's status. */
  private async mirrorAgain({ metadata, status = {}, ...rest }: Manifest): Promise<void> {
    const { name, namespace, labels, annotations, ownerReferences } = metadata;
    const mirror = await this.api.create({
      ...rest,
      metadata: { name, namespace, labels, annotations, ownerReferences },
    });
    await this.report(mirror, status);
  }

  /** The UID makes the API server refuse it for a namesake. */
  private report(subject: Manifest, status: Json, resourceVersion?: string): Promise<unknown> {
    const patch = { metadata: { uid: uidOf(subject), resourceVersion }, status };
    return this.api.patch(`${pathOf(subject)}/status`, patch, "strategic-merge");
  }

  private renewLeases(): void {
    for (const node of this.nodes?.items ?? []) this.renewLease(node);
    this.soon(this.renewalMs, async () => this.renewLeases());
  }

  private get renewalMs(): number {
    const affordableMs = Math.min((this.nodes?.items.length ?? 0) * LEASE_MS_PER_NODE, REAL_LEASE_MS);
    return Math.max(this.timing.leaseMs, affordableMs);
  }

  private renewLease({ metadata: { name, uid } }: Manifest): void {
    this.soon(0, async () => {
      if (this.isDown(name)) return;
      const renewTime = new Date().toISOString().replace("Z", "000Z");
      // A kubelet renews after a quarter of the duration.
      const spec = { holderIdentity: name, leaseDurationSeconds: Math.ceil(this.renewalMs / 250), renewTime };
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
