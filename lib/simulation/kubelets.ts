import { where } from "@/lib/cluster/indexes";
import { byKey, type Claim, type Node, type Pod } from "@/lib/cluster/objects";
import { revisionOf } from "@/lib/cluster/owners/stateful-set";
import { isActive, isFinished, isServing, isTerminating, livePod, podWith } from "@/lib/cluster/pods";
import { whyNotStarted } from "@/lib/cluster/starting";
import { isOutOfService } from "@/lib/cluster/taints";
import { sharersOf } from "@/lib/cluster/volumes";
import { workloadOf } from "@/lib/cluster/workloads";
import { admissionOf, type Admission } from "./admission";
import type { StuckTerminating } from "./trace";
import { hasLeftNode, lastingFinalizers, type Actor, type World } from "./world";

const templateOf = (pod: Pod): string => `${pod.owner?.uid ?? pod.uid} ${revisionOf(pod) ?? ""}`;

/** A new pod needs the registry, the Secrets and the ConfigMaps, which one that runs already can do without. */
const CANNOT_START = ["ErrImagePull", "ImagePullBackOff", "InvalidImageName", "CreateContainerConfigError"];

const isSilent = (node: Node | undefined): boolean => node?.ready === "Unknown";

/** Starts the pods that get a node and stops those that are deleted. */
export class Kubelets implements Actor {
  /** Whether the pods of a template that have left or started here were Ready. One that was settles it. */
  private readonly wasReady = new Map<string, boolean>();
  /** The templates whose newest pod cannot start. */
  private readonly broken = new Set<string>();
  private readonly awaitingVolume = new Set<Pod>();
  private readonly awaitingAdmission = new Set<Pod>();
  private readonly admission: Admission;
  private readonly beganAt: number;

  constructor(private readonly world: World) {
    const { state, clock, timing } = world;
    this.admission = admissionOf(state);
    this.beganAt = clock.now;
    for (const pod of state.find("Pod", where.inTransit).toSorted(byKey)) {
      const since = pod.scheduledAt ?? pod.createdAt;
      if (CANNOT_START.includes(pod.trouble ?? "") && this.isNewest(pod)) this.broken.add(templateOf(pod));
      if (pod.deletedAt !== undefined)
        this.stop(pod, Math.min(clock.now, pod.deletedAt - pod.spec.gracePeriodSeconds * 1000));
      // A pod that has been Pending for much longer than its like need is stuck, and nothing here frees it.
      else if (!pod.trouble && clock.now < since + 2 * timing.startMs(pod)) this.start(pod, since);
    }
  }

  podChanged(before: Pod | undefined, after: Pod | undefined): void {
    const { now } = this.world.clock;
    if (after?.node !== undefined && before?.node === undefined && after.phase === "Pending") this.start(after, now);
    if (before && after && after.deletedAt !== before.deletedAt) this.stop(after, now);
    if (after && isServing(after)) for (const pod of [...this.awaitingAdmission]) this.stop(pod, now);
    if (!hasLeftNode(before, after)) return;
    if (before.ready) this.wasReady.set(templateOf(before), true);
    else if (this.isSick(before) && !this.wasReady.has(templateOf(before)))
      this.wasReady.set(templateOf(before), false);
    for (const pod of [...this.awaitingVolume]) this.start(pod, now);
  }

  private start(pod: Pod, since: number): void {
    const { state, clock, timing } = this.world;
    const use = this.useElsewhere(pod);
    if (use) {
      this.awaitingVolume.add(pod);
      return this.world.record({ type: "awaits-volume", pod, claim: use.claim.name, holder: use.holder });
    }
    this.awaitingVolume.delete(pod);
    clock.at(since + timing.startMs(pod), () => {
      const live = livePod(state, pod);
      if (!live || !isActive(live)) return;
      if (isSilent(this.nodeOf(live))) return this.world.record({ type: "never-ready", pod: live, why: "dead-node" });
      const node = this.nodeOf(live);
      const why = node && whyNotStarted(state.base ?? state, live, workloadOf(state, live), node, this.beganAt);
      if (why && live.createdAt >= this.beganAt) return this.world.record({ type: "never-ready", pod: live, why });
      const ready = this.isSound(live);
      if (ready) this.wasReady.set(templateOf(live), true);
      const running = podWith(live, {
        phase: "Running",
        startedAt: since,
        ready,
        readyAt: ready ? clock.now : undefined,
      });
      state.put(running);
      this.world.record(
        ready ? { type: "ready", pod: running } : { type: "never-ready", pod: running, why: "template-unready" },
      );
    });
  }

  private stop(pod: Pod, since: number): void {
    const { state, clock, timing } = this.world;
    this.awaitingAdmission.delete(pod);
    clock.at(Math.min(pod.deletedAt ?? since, since + timing.stopMs(pod)), () => {
      const live = livePod(state, pod);
      if (!live || !isTerminating(live)) return;
      const node = this.nodeOf(live);
      const isUnattended = node && isSilent(node) && !isOutOfService(node) && !isFinished(live);
      const finalizers = lastingFinalizers(live);
      const message = this.admission.refusalToDelete(live);
      if (isUnattended) {
        this.world.record({ type: "never-terminates", pod: live, why: { reason: "dead-node", node: node.name } });
      } else if (message !== undefined || finalizers.length > 0) {
        if (!isFinished(live)) state.put(podWith(live, { phase: "Failed", ready: false }));
        if (message !== undefined) this.awaitingAdmission.add(live);
        const why: StuckTerminating =
          message === undefined ? { reason: "finalizers", finalizers } : { reason: "deletion-refused", message };
        this.world.record({ type: "never-terminates", pod: live, why });
      } else this.world.removePod(live);
    });
  }

  private nodeOf(pod: Pod): Node | undefined {
    return this.world.state.get("Node", pod.node ?? "");
  }

  /** Unready for a reason of its own, which a copy would share. */
  private isSick(pod: Pod): boolean {
    return !pod.ready && (pod.phase === "Running" || pod.trouble !== undefined) && this.nodeOf(pod)?.ready === "True";
  }

  private podsLike(pod: Pod): Pod[] {
    const owned = pod.owner ? this.world.state.find("Pod", where.owner(pod.owner.uid)) : [];
    return owned.filter((other) => revisionOf(other) === revisionOf(pod));
  }

  private isNewest(pod: Pod): boolean {
    return this.podsLike(pod).every(({ ready, createdAt }) => !ready || createdAt < pod.createdAt);
  }

  /** A pod becomes Ready unless its template is broken, or others of it run unready and none is Ready. */
  private isSound(pod: Pod): boolean {
    const template = templateOf(pod);
    const known = this.wasReady.get(template);
    if (this.broken.has(template)) return false;
    if (known || !pod.owner) return true;
    const alike = this.podsLike(pod);
    return alike.some(({ ready }) => ready) || (known === undefined && !alike.some((other) => this.isSick(other)));
  }

  /** The scheduler does not check ReadWriteOnce: the pod gets its node, and waits there for the disk to be let go. */
  private useElsewhere(pod: Pod): { claim: Claim; holder: Pod } | undefined {
    const waits = (holder: Pod): boolean => [...this.awaitingVolume].some(({ uid }) => uid === holder.uid);
    return sharersOf(this.world.state, pod).find(({ holder }) => holder.node !== pod.node && !waits(holder));
  }
}
