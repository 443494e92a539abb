import type { NodeVersions } from "@/lib/api/gates";
import { runsControlPlane } from "@/lib/cluster/control-plane";
import { poolOf } from "@/lib/cluster/nodes";
import type { Node, Pod } from "@/lib/cluster/objects";
import { isActive, isDaemon, isMirror, podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { CORDON_TAINT, tolerates } from "@/lib/cluster/taints";
import type { NodeBaseline } from "../events";

export const versionsOf = (node: Node): NodeVersions => ({
  kernelVersion: node.kernelVersion ?? null,
  kubeletVersion: node.kubeletVersion ?? null,
  osImage: node.osImage ?? null,
  bootId: node.bootId ?? null,
});

export const daemonsOn = (state: ClusterState, node: string): Pod[] =>
  podsOn(state, node).filter((pod) => isDaemon(pod) || isMirror(pod));

/** What a daemon is called on any node. The kubelet adds its node's name to a static pod's. */
export const daemonName = (pod: Pod): string =>
  isMirror(pod) ? pod.key.replace(`-${pod.node}`, "") : `${pod.namespace}/${pod.owner?.name}`;

/** Tells one start of a pod's containers from the next. */
export const startOf = ({ uid, readyAt, restarts }: Pod): string => [uid, readyAt, restarts].join();

export const hasSameContainers = (start: string, { uid, restarts }: Pod): boolean =>
  start.startsWith(`${uid},`) && start.endsWith(`,${restarts}`);

/** With `inMaintenance` it is too late to see how the node was, so all of its daemons count and no fault does. */
export function baselineOf(state: ClusterState, node: Node, inMaintenance: boolean): NodeBaseline {
  const daemons = daemonsOn(state, node.name).filter((pod) => isActive(pod) && (pod.ready || inMaintenance));
  const taints = node.taints.filter(({ key }) => !inMaintenance || !key.startsWith("node.kubernetes.io/"));
  return {
    versions: inMaintenance ? undefined : versionsOf(node),
    pool: poolOf(node),
    controlPlane: runsControlPlane(state, node),
    labels: node.labels,
    conditions: Object.fromEntries(inMaintenance ? [] : node.conditions.map(({ type, status }) => [type, status])),
    taints: taints.map(({ key, effect }) => `${key}:${effect}`),
    allocatable: node.allocatable,
    daemons: daemons.map((pod) => ({
      name: daemonName(pod),
      namespace: pod.namespace,
      owner: isMirror(pod) ? undefined : pod.owner,
      start: startOf(pod),
      toleratesCordon: isMirror(pod) || tolerates(pod.spec.tolerations, CORDON_TAINT),
    })),
  };
}
