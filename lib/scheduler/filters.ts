import { where } from "@/lib/cluster/indexes";
import type { Pod } from "@/lib/cluster/objects";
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
import type { Check, Filter, Site } from "./plugin";
import type { Rejection } from "./rejection";

/** The filters that come before the node's labels are looked at. */
export const BARRIER_FILTERS: readonly Filter[] = [schedulingGates, nodeUnschedulable, taintToleration];

/** The filters that look at nothing but the pod and the site. */
export const SITE_FILTERS: readonly Filter[] = [...BARRIER_FILTERS, nodeAffinity, nodePorts, nodeResources];

/** The default profile's filters, in its order. */
const FILTERS: readonly Filter[] = [
  ...SITE_FILTERS,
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

  constructor(state: ClusterState, pod: Pod, filters = FILTERS) {
    this.checks = filters.map((filter) => filter(pod, state)).filter((check) => check !== undefined);
    this.nominees = state
      .find("Pod", where.nominated)
      .filter((other) => other.key !== pod.key && other.spec.priority >= pod.spec.priority);
  }

  /** Like the scheduler, it stops at the first filter that objects. */
  firstRejection(site: Site): Rejection | undefined {
    const expected = this.withNominees(site);
    for (const check of this.checks) {
      const rejection = check(expected);
      if (rejection) return rejection;
    }
    return undefined;
  }

  allRejections(site: Site): Rejection[] {
    const expected = this.withNominees(site);
    const rejections: Rejection[] = [];
    for (const check of this.checks) {
      const rejection = check(expected);
      if (rejection) rejections.push(rejection);
    }
    return rejections;
  }

  /** Room that a pod of equal or higher priority has preempted for is kept for it. */
  private withNominees(site: Site): Site {
    if (this.nominees.length === 0) return site;
    const coming = this.nominees.filter(({ nominatedNode }) => nominatedNode === site.node.name);
    return coming.length === 0 ? site : { ...site, residents: [...site.residents, ...coming], supposed: true };
  }
}
