import type { Node, Pod } from "@/lib/cluster/objects";
import { isFinished, podWith } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { draw } from "@/lib/scheduler/draw";
import type { Clock } from "./clock";
import type { Timing } from "./timing";
import type { DeletionCause, PodEvent, TraceEvent } from "./trace";

/** Kubernetes' own controllers remove these promptly. */
const PASSING_FINALIZERS = ["batch.kubernetes.io/job-tracking", "foregroundDeletion", "orphan"];
const NAME_LETTERS = "bcdfghjklmnpqrstvwxz2456789";

export const lastingFinalizers = (pod: Pod): string[] =>
  pod.finalizers.filter((name) => !PASSING_FINALIZERS.includes(name));

/** What the parts of a simulated cluster share, and the writes that several of them make. */
export class World {
  readonly trace: TraceEvent[] = [];
  private readonly causes = new Map<string, DeletionCause>();
  private serial = 0;
  private namesGiven = 0;

  constructor(
    readonly state: ClusterState,
    readonly clock: Clock,
    readonly seed: number,
    readonly timing: Timing,
  ) {}

  record(event: PodEvent): void {
    this.trace.push(Object.assign(event, { at: this.clock.now }));
  }

  /** A UID or resource version. `origin` keeps it apart from those of an earlier simulation of the same state. */
  unique(origin: string): string {
    return [draw(0, origin), Math.floor(this.clock.now), ++this.serial].map((part) => part.toString(36)).join("-");
  }

  /** A free name that looks generated, and is the same in every simulation of the same cluster. */
  generateName(kind: "Pod" | "ReplicaSet", { key, name }: { key: string; name: string }): string {
    const drawn = draw(++this.namesGiven, key);
    const letter = (place: number): string => NAME_LETTERS.charAt((drawn >>> (6 * place)) % NAME_LETTERS.length);
    const suffix = [0, 1, 2, 3, 4].map(letter).join("");
    return this.state.get(kind, `${key}-${suffix}`) ? this.generateName(kind, { key, name }) : `${name}-${suffix}`;
  }

  updateNode(node: Node, changes: Partial<Node>): void {
    this.state.put({ ...node, ...changes, resourceVersion: this.unique(node.resourceVersion) });
  }

  /** As the API server deletes: a second request can only shorten the grace period. */
  deletePod(pod: Pod, cause: DeletionCause, gracePeriodSeconds = pod.spec.gracePeriodSeconds): void {
    const grace = pod.node === undefined || isFinished(pod) ? 0 : gracePeriodSeconds;
    const deletedAt = this.clock.now + grace * 1000;
    if (pod.deletedAt === undefined) {
      this.causes.set(pod.uid, cause);
      this.record({ type: "deleted", pod, cause });
    }
    if (deletedAt < (pod.deletedAt ?? Infinity)) this.state.put(podWith(pod, { deletedAt }));
    if (grace === 0 && lastingFinalizers(pod).length === 0) this.removePod(pod);
  }

  removePod(pod: Pod): void {
    this.record({ type: "gone", pod });
    this.state.remove("Pod", pod.key);
  }

  causeOfDeletion(pod: Pod): DeletionCause | undefined {
    return this.causes.get(pod.uid);
  }
}

/** One of the cluster's actors. It hears of every write, and acts later, by the clock. */
export interface Actor {
  podChanged(before: Pod | undefined, after: Pod | undefined): void;
}

/** The change frees what the pod held on its node. */
export const hasLeftNode = (before: Pod | undefined, after: Pod | undefined): before is Pod & { node: string } =>
  before?.node !== undefined && !isFinished(before) && (!after || isFinished(after));
