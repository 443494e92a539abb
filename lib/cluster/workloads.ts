import type { WorkloadRef } from "@/lib/api/common";
import { where } from "./indexes";
import { lately } from "./memo";
import type { Meta, OwnerRef } from "./meta";
import { keyOf, type Pod } from "./objects";
import { ownerFor, ownerOf } from "./owners/list";
import type { Controller, ControllerKind } from "./owners/owner";
import type { ClusterState } from "./state";

/** The kind under which an owner's objects are in the cluster's state, if they are. */
export const builtInKind = (owner: OwnerRef): ControllerKind | undefined => ownerOf(owner).cachedAs;

const controllerKey = lately(keyOf);

/** The built-in controller that owns an object, if it still exists. */
export function controllerOf(
  state: ClusterState,
  { namespace, owner }: Pick<Meta, "namespace" | "owner">,
): Controller | undefined {
  const kind = owner && builtInKind(owner);
  const controller = kind && state.get(kind, controllerKey(namespace, owner.name));
  return controller?.uid === owner?.uid ? controller : undefined;
}

/** The built-in controller that decides how many of the pod there are: its Deployment, else its own. */
export function topController(state: ClusterState, pod: Pod): Controller | undefined {
  const controller = controllerOf(state, pod);
  const parent = controller && ownerFor(controller).isRevision ? controllerOf(state, controller) : undefined;
  return parent && ownerFor(parent).hasRevisions ? parent : controller;
}

/** What a person calls the pod's application: its Deployment, else its owner, else the pod itself. */
export function workloadOf(state: ClusterState, pod: Pod): WorkloadRef {
  const top = (ownerOf(pod.owner).isRevision ? controllerOf(state, pod)?.owner : undefined) ?? pod.owner;
  const { apiVersion, kind, name, uid } = top ?? { apiVersion: "v1", kind: pod.kind, name: pod.name, uid: pod.uid };
  return { apiVersion, kind, namespace: pod.namespace, name, uid };
}

export const workloadName = ({ namespace, name }: WorkloadRef): string => keyOf(namespace, name);

export function workloadController(state: ClusterState, workload: WorkloadRef): Controller | undefined {
  return controllerOf(state, { namespace: workload.namespace, owner: workload });
}

/** Set once a workload that runs to completion has ended. */
export function resultOf(state: ClusterState, workload: WorkloadRef): "Complete" | "Failed" | undefined {
  const controller = workloadController(state, workload);
  return controller && ownerOf(workload).result?.(controller);
}

/** Every pod of a workload, across a Deployment's revisions, terminating and finished ones included. */
export function podsOfWorkload(state: ClusterState, workload: WorkloadRef): readonly Pod[] {
  let pods = state.find("Pod", where.owner(workload.uid));
  const itself = workload.kind === "Pod" ? state.get("Pod", workloadName(workload)) : undefined;
  if (itself?.uid === workload.uid && !itself.owner) return [itself, ...pods];
  for (const set of state.find("ReplicaSet", where.owner(workload.uid))) {
    const replicas = state.find("Pod", where.owner(set.uid));
    if (replicas.length > 0) pods = pods.length === 0 ? replicas : pods.concat(replicas);
  }
  return pods;
}
