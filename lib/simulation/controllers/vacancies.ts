import { isNamespaceTerminating } from "@/lib/cluster/namespaces";
import type { Pod } from "@/lib/cluster/objects";
import { isActive, livePod, podWith } from "@/lib/cluster/pods";
import type { Admission } from "../admission";
import type { WhyGone, WhyNotCreated } from "../trace";
import type { World } from "../world";

/** The pods of one workload that have left and are not replaced yet. Every pod is created through here. */
export class Vacancies {
  /** Admission turned a pod away, so the workload is worth another try when room or a backend appears. */
  refused = false;
  private readonly open = new Map<string, Pod>();
  /** By the UID of the predecessor. In a rollout a successor comes first. */
  private readonly successors = new Map<string, Pod>();

  constructor(
    private readonly world: World,
    private readonly admission: Admission,
  ) {}

  /** The pods as they were before they left, oldest vacancy first. */
  get pods(): Pod[] {
    return [...this.open.values()];
  }

  add(pod: Pod): void {
    if (!this.hasSuccessor(pod)) this.open.set(pod.uid, pod);
  }

  hasSuccessor(pod: Pod): boolean {
    return this.successorOf(pod) !== undefined;
  }

  successorOf(pod: Pod): Pod | undefined {
    const successor = this.successors.get(pod.uid);
    const live = successor && livePod(this.world.state, successor);
    return live && isActive(live) ? live : undefined;
  }

  /** Creates the pod if admission lets it. */
  fill(created: Pod, replaces?: Pod): void {
    const { state, clock } = this.world;
    if (isNamespaceTerminating(state, created.namespace)) return this.close({ reason: "namespace-terminating" });
    const obstacle = this.admission.whyNotCreated(created);
    if (obstacle) {
      this.refused = true;
      return this.withhold(replaces, obstacle);
    }
    const uid = this.world.unique(replaces?.uid ?? created.key);
    const pod = podWith(created, {
      uid,
      createdAt: clock.now,
      scheduledAt: created.node === undefined ? undefined : clock.now,
    });
    if (replaces) {
      this.open.delete(replaces.uid);
      this.successors.set(replaces.uid, pod);
    }
    this.world.record({ type: "created", pod, replaces });
    state.put(pod);
    if (pod.node !== undefined) this.world.record({ type: "placed", pod, node: pod.node, feasible: 1, tied: false });
  }

  withhold(pod: Pod | undefined, why: WhyNotCreated): void {
    if (pod) this.world.record({ type: "replacement-withheld", pod, why });
  }

  close(why: WhyGone, pods = this.pods): void {
    for (const pod of pods) if (this.open.delete(pod.uid)) this.world.record({ type: "not-replaced", pod, why });
  }
}
