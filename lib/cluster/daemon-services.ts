import type { Pod, Service } from "./objects";
import { isDaemon, isMirror, isServing, podsMatching, podsOn, selecting } from "./pods";
import type { ClusterState } from "./state";

const staysOnNode = (pod: Pod): boolean => isDaemon(pod) || isMirror(pod);

/** The Services whose only Ready backends are daemon or static pods of these nodes, not counting those that are `away`. */
export function servicesNeeding(
  state: ClusterState,
  nodes: readonly string[],
  away: readonly string[] = [],
): { service: Service; backends: Pod[] }[] {
  const daemons = nodes.flatMap((node) => podsOn(state, node).filter((pod) => staysOnNode(pod) && isServing(pod)));
  return [...new Set(daemons.flatMap((pod) => selecting(state, "Service", pod)))].flatMap((service) => {
    const backends = podsMatching(state, service.namespace, service.selector).filter(
      (pod) => isServing(pod) && !away.includes(pod.node ?? ""),
    );
    return backends.every((pod) => daemons.includes(pod)) ? [{ service, backends }] : [];
  });
}
