import { memo } from "@/lib/cluster/memo";
import { modelName, nodeLike } from "@/lib/cluster/new-nodes";
import { FARGATE, runsOnFargate } from "@/lib/cluster/node-groups/fargate";
import { nodeGroups } from "@/lib/cluster/node-groups/list";
import type { NodeGroup } from "@/lib/cluster/node-groups/node-group";
import { keyOf, type DaemonSet, type Node, type Pod } from "@/lib/cluster/objects";
import { isActive, isDaemon, isMirror, podsOn, podWith } from "@/lib/cluster/pods";
import { podOf } from "@/lib/cluster/replacement";
import type { ClusterState } from "@/lib/cluster/state";
import { tolerates } from "@/lib/cluster/taints";
import { controllerOf } from "@/lib/cluster/workloads";
import { Fit } from "./filters";
import { wantsNode } from "./filters/node-affinity";
import { surveyOf } from "./survey";

/** The pod that a DaemonSet would run on the node, if any. `model` shows what admission adds to it. */
export function daemonPodFor(state: ClusterState, set: DaemonSet, node: Node, model?: Pod): Pod | undefined {
  const name = `${set.name}-${node.name}`;
  const plain = podOf(state, set, name);
  const repelled = node.taints.some(
    (taint) =>
      taint.effect !== "PreferNoSchedule" &&
      !taint.key.startsWith("node.kubernetes.io/") &&
      !tolerates(plain.spec.tolerations, taint),
  );
  if (set.deletedAt !== undefined || repelled || !wantsNode(plain, node)) return undefined;
  return model ? podOf(state, set, name, model) : plain;
}

/** Puts a pod that belongs to its node there, running. */
export function startOn(state: ClusterState, pod: Pod, node: Node, now: number): void {
  const name = pod.name.endsWith(node.name) ? pod.name : `${pod.name}-${node.name}`;
  const key = keyOf(pod.namespace, name);
  const running = { phase: "Running", ready: true, createdAt: now, restarts: 0, trouble: undefined } as const;
  state.put(podWith(pod, { name, key, uid: `Pod:${key}`, node: node.name, ...running }));
}

function freeNodeName(state: ClusterState, model: Node): string {
  for (let number = 1; ; number++) {
    const name = `${modelName(model)}-new-${number}`;
    if (!state.get("Node", name)) return name;
  }
}

/** Adds a node like `model`, with its attach limits and the daemon and static pods that it would get. */
export function addNode(
  state: ClusterState,
  model: Node,
  by: string,
  now: number,
  name = freeNodeName(state, model),
): Node {
  const node = nodeLike(model, name, by, now);
  const limits = state.get("CSINode", model.name);
  if (limits) state.put({ ...limits, key: name, name });
  const resident = podsOn(state, model.name).filter((pod) => isActive(pod) && (isDaemon(pod) || isMirror(pod)));
  const daemons = state.all("DaemonSet").flatMap((set) => {
    const own = resident.find(({ owner }) => owner?.uid === set.uid);
    return daemonPodFor(state, set, node, own) ?? [];
  });
  state.put(node);
  for (const pod of [...daemons, ...resident.filter((pod) => !controllerOf(state, pod))])
    startOn(state, pod, node, now);
  return node;
}

export function fitsOn(state: ClusterState, pod: Pod, node: string): boolean {
  const site = surveyOf(state).site(node);
  return site !== undefined && !new Fit(state, pod).firstRejection(site);
}

export function fitsNodeLike(state: ClusterState, pod: Pod, model: Node): boolean {
  if (!wantsNode(pod, model)) return false;
  const grown = state.fork();
  return fitsOn(grown, pod, addNode(grown, model, "", 0).name);
}

export interface Growth {
  group: NodeGroup;
  model: Node;
}

/** Below this, cluster-autoscaler adds no node for a pod unless it is told otherwise. */
const EXPENDABLE_BELOW = -10;

/** The group that would grow for a pod that finds no node, and the smallest of its nodes that would take it. */
export function growthFor(state: ClusterState, pod: Pod): Growth | undefined {
  if (runsOnFargate(pod)) {
    const group = nodeGroups(state).find(({ name }) => name === FARGATE);
    return group?.members[0] && { group, model: group.members[0] };
  }
  for (const group of nodeGroups(state)) {
    if (pod.spec.priority < EXPENDABLE_BELOW && group.autoscaler !== "Karpenter") continue;
    const model = bySize(group.models).find((model) => fitsNodeLike(state, pod, model));
    if (model) return { group, model };
  }
  return undefined;
}

const bySize = memo((models: readonly Node[]) =>
  models.toSorted((a, b) => (a.allocatable.cpu ?? 0) - (b.allocatable.cpu ?? 0)),
);
