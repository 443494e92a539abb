import { where } from "@/lib/cluster/indexes";
import type { Node, Pod } from "@/lib/cluster/objects";
import { podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { nodeAffinity } from "./filters/node-affinity";
import { nodePorts } from "./filters/node-ports";
import { nodeResources } from "./filters/node-resources";
import { nodeUnschedulable } from "./filters/node-unschedulable";
import { nodeVolumeLimits } from "./filters/node-volume-limits";
import { podAffinity } from "./filters/pod-affinity";
import { podAntiAffinity } from "./filters/pod-anti-affinity";
import { schedulingGates } from "./filters/scheduling-gates";
import { taintToleration } from "./filters/taint-toleration";
import { topologySpread } from "./filters/topology-spread";
import { volumeBinding } from "./filters/volume-binding";
import { volumeRestrictions } from "./filters/volume-restrictions";
import { volumeZone } from "./filters/volume-zone";
import type { Check, Filter } from "./plugin";
import type { Rejection } from "./rejection";

/** The default profile's filters, in its order. */
const FILTERS: readonly Filter[] = [
  schedulingGates,
  nodeUnschedulable,
  taintToleration,
  nodeAffinity,
  nodePorts,
  nodeResources,
  volumeRestrictions,
  nodeVolumeLimits,
  volumeBinding,
  volumeZone,
  topologySpread,
  podAffinity,
  podAntiAffinity,
];

/** The filters, prepared for one pod. It is good until the state changes. */
export class Fit {
  private readonly checks: readonly Check[];
  private readonly nominees: readonly Pod[];

  constructor(
    private readonly state: ClusterState,
    pod: Pod,
  ) {
    this.checks = FILTERS.map((filter) => filter(pod, state)).filter((check) => check !== undefined);
    this.nominees = state
      .find("Pod", where.nominated)
      .filter((other) => other.key !== pod.key && other.spec.priority >= pod.spec.priority);
  }

  /** Like the scheduler, it stops at the first filter that objects. */
  firstRejection(node: Node, residents = podsOn(this.state, node.name)): Rejection | undefined {
    const crowd = this.withNominees(node, residents);
    for (const check of this.checks) {
      const rejection = check(node, crowd);
      if (rejection) return rejection;
    }
    return undefined;
  }

  allRejections(node: Node): Rejection[] {
    const crowd = this.withNominees(node, podsOn(this.state, node.name));
    return this.checks.map((check) => check(node, crowd)).filter((rejection) => rejection !== undefined);
  }

  /** Room that a pod of equal or higher priority has preempted for is kept for it. */
  private withNominees(node: Node, residents: readonly Pod[]): readonly Pod[] {
    if (this.nominees.length === 0) return residents;
    const expected = this.nominees.filter(({ nominatedNode }) => nominatedNode === node.name);
    return expected.length === 0 ? residents : [...residents, ...expected];
  }
}
