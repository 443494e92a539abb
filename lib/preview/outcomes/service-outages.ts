import { distinct, groupBy } from "@/lib/api/group";
import type { Service } from "@/lib/cluster/objects";
import { isServing, podsMatching, selecting } from "@/lib/cluster/pods";
import { matches } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { subjectOf, type Subject } from "./moves";
import { goesDown, readinessOf, type Readiness, type Shift } from "./readiness";

/** A Service that has endpoints now, and none at some time. */
export interface ServiceOutage extends Readiness {
  service: Service;
  backends: Subject[];
}

export function* serviceOutagesOf(state: ClusterState, shifts: readonly Shift[]): Generator<void, ServiceOutage[]> {
  const serviceOutages: ServiceOutage[] = [];
  const local = groupBy(shifts, ({ pod }) => pod.namespace);
  for (const service of distinct(shifts.flatMap(({ pod, by }) => (by < 0 ? selecting(state, "Service", pod) : [])))) {
    const pods = podsMatching(state, service.namespace, service.selector).filter(isServing);
    const own = local.get(service.namespace)?.filter(({ pod }) => matches(service.selector, pod.labels)) ?? [];
    const readiness = readinessOf(pods, own);
    if (goesDown(readiness)) {
      serviceOutages.push({ ...readiness, service, backends: pods.map((pod) => subjectOf(state, pod)) });
    }
    yield;
  }
  return serviceOutages;
}
