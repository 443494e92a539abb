import type { WorkloadRef } from "@/lib/api/common";
import { where } from "./indexes";
import { keyOf, type Meta, type ObjectOf, type OwnerRef, type Pod } from "./objects";
import type { ClusterState } from "./state";

const CONTROLLERS = {
  ReplicaSet: "apps/v1",
  Deployment: "apps/v1",
  StatefulSet: "apps/v1",
  DaemonSet: "apps/v1",
  ReplicationController: "v1",
  Job: "batch/v1",
} as const;

export type ControllerKind = keyof typeof CONTROLLERS;
export type Controller = ObjectOf<ControllerKind>;

/** Operators reuse names such as StatefulSet for kinds that behave differently, so the group counts. */
export const builtInKind = (owner: OwnerRef): ControllerKind | undefined =>
  CONTROLLERS[owner.kind as ControllerKind] === owner.apiVersion ? (owner.kind as ControllerKind) : undefined;

/** The built-in controller that owns an object, if it still exists. */
export function controllerOf(
  state: ClusterState,
  { namespace, owner }: Pick<Meta, "namespace" | "owner">,
): Controller | undefined {
  const kind = owner && builtInKind(owner);
  const controller = kind && state.get(kind, keyOf(namespace, owner.name));
  return controller?.uid === owner?.uid ? controller : undefined;
}

/** What a person calls the pod's application: its Deployment, else its owner, else the pod itself. */
export function workloadOf(state: ClusterState, pod: Pod): WorkloadRef {
  const controller = controllerOf(state, pod);
  const top = (controller?.kind === "ReplicaSet" ? controller.owner : undefined) ?? pod.owner;
  const { apiVersion, kind, name, uid } = top ?? { apiVersion: "v1", kind: pod.kind, name: pod.name, uid: pod.uid };
  return { apiVersion, kind, namespace: pod.namespace, name, uid };
}

export const workloadName = ({ namespace, name }: WorkloadRef): string => keyOf(namespace, name);

export function workloadController(state: ClusterState, workload: WorkloadRef): Controller | undefined {
  return controllerOf(state, { namespace: workload.namespace, owner: workload });
}

/** Every pod of a workload, across a Deployment's revisions, terminating and finished ones included. */
export function podsOfWorkload(state: ClusterState, workload: WorkloadRef): readonly Pod[] {
  if (workload.kind === "Pod") {
    const pod = state.get("Pod", workloadName(workload));
    return pod?.uid === workload.uid ? [pod] : [];
  }
  let pods = state.find("Pod", where.owner(workload.uid));
  for (const set of state.find("ReplicaSet", where.owner(workload.uid))) {
    const replicas = state.find("Pod", where.owner(set.uid));
    if (replicas.length > 0) pods = pods.length === 0 ? replicas : pods.concat(replicas);
  }
  return pods;
}
