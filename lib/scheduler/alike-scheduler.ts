import { areAlike } from "@/lib/cluster/alike";
import type { Pod } from "@/lib/cluster/objects";
import type { PodSpec } from "@/lib/cluster/pod-spec";
import type { ClusterState } from "@/lib/cluster/state";
import { schedule, type Decision } from "./schedule";

/**
 * Schedules pods one after the other, while nothing else changes the cluster. Once a pod has found neither a node nor
 * victims, its replicas get the same answer without a search, until some pod finds either.
 */
export class AlikeScheduler {
  private readonly turnedAway = new Map<PodSpec, { pod: Pod; decision: Decision }>();

  constructor(
    private readonly state: ClusterState,
    private readonly seed: number,
  ) {}

  /** `among` has to be the same for pods that are alike. */
  decide(pod: Pod, among?: readonly string[]): Decision {
    const known = this.turnedAway.get(pod.spec);
    if (known && areAlike(known.pod, pod)) return known.decision;
    const decision = schedule(this.state, pod, this.seed, among);
    // A nominated pod that fails gives up the room that was kept for it.
    if (decision.outcome === "placed" || decision.preemption || pod.nominatedNode) this.turnedAway.clear();
    else this.turnedAway.set(pod.spec, { pod, decision });
    return decision;
  }
}
