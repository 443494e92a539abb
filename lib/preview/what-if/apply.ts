import { SluiceError } from "@/lib/api/errors";
import type { RawObject } from "@/lib/api/manifests";
import { where } from "@/lib/cluster/indexes";
import { keyOf, type Claim, type ClusterObject, type DaemonSet, type StatefulSet } from "@/lib/cluster/objects";
import { podsWanted } from "@/lib/cluster/owners/job";
import type { Controller } from "@/lib/cluster/owners/owner";
import { revisionOf } from "@/lib/cluster/owners/stateful-set";
import { isActive, podsMatching, podWith } from "@/lib/cluster/pods";
import { podOf } from "@/lib/cluster/replacement";
import { selectorOf } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { daemonPodFor, startOn } from "@/lib/scheduler/new-nodes";
import { isSameTemplate } from "@/lib/simulation/controllers/restart";
import type { SimulatedCluster } from "@/lib/simulation/simulated-cluster";
import { provideClaim, provideMemberClaims } from "./claims";
import { supposed } from "./marks";

/** An object to apply, and what the model does not keep of how it was written. */
export interface Manifest {
  object: ClusterObject;
  /** Without them, as when an autoscaler sets them, the live ones stay. */
  hasReplicas?: boolean;
  /** Without one, only the replicas change. */
  hasTemplate?: boolean;
  /** What a HorizontalPodAutoscaler among the manifests holds the replicas to. */
  bounds?: { min: number; max: number };
  claimTemplates?: readonly Claim[];
}

export type ManifestReader = (objects: readonly RawObject[]) => { manifests: Manifest[]; ignored: string[] };

const MOST_REPLICAS = 5000;

export const isController = (object: ClusterObject): object is Controller =>
  "template" in object && object.kind !== "ControllerRevision";

const refusal = ({ kind, key }: ClusterObject, cause: string): SluiceError =>
  new SluiceError("invalid", `${kind} ${key} cannot be supposed: ${cause}.`);

/** Applies one manifest as `kubectl apply` would, and says what that did. The controllers act once the cluster settles. */
export function applyManifest(cluster: SimulatedCluster, manifest: Manifest): string {
  const { state, now } = cluster;
  const { kind, key } = manifest.object;
  if (state.gaps.get(kind) === "forbidden") throw refusal(manifest.object, "Sluice may not list its kind");
  const old = state.get(kind, key);
  const object = old ? replacing(old, manifest.object) : { ...manifest.object, createdAt: now };
  const done = `${old ? "Replaces" : "Creates"} ${kind} ${key}`;
  if (isController(object)) {
    const rolls = applyWorkload(cluster, manifest, object, old && isController(old) ? old : undefined);
    return rolls ? `${done}, and rolls its pods` : done;
  }
  if (object.kind === "PersistentVolumeClaim") provideClaim(state, object);
  else if (object.kind !== "Pod" || !old) state.put(object);
  else throw refusal(object, "a pod that exists cannot be changed");
  return done;
}

const replacing = (old: ClusterObject, object: ClusterObject): ClusterObject => ({
  ...object,
  uid: old.uid,
  createdAt: old.createdAt,
  owner: old.owner,
  labels: { ...old.labels, ...object.labels },
  annotations: { ...old.annotations, ...object.annotations },
});

function resolved({ hasReplicas, hasTemplate, bounds }: Manifest, object: Controller, old?: Controller): Controller {
  const base = hasTemplate ? object : old;
  if (!base) throw refusal(object, "it has no pod template, and the cluster has no such object to take one from");
  if (base.kind === "Job" && old?.kind === "Job") return { ...old, backoffLimit: base.backoffLimit };
  if (!("replicas" in base && "replicas" in object)) return base;
  const asked = hasReplicas || !old || !("replicas" in old) ? object.replicas : old.replicas;
  return { ...base, replicas: Math.max(bounds?.min ?? 0, Math.min(asked, bounds?.max ?? asked)) };
}

const sizeOf = (controller: Controller | undefined): number =>
  controller?.kind === "Job"
    ? podsWanted(controller)
    : controller && "replicas" in controller
      ? controller.replicas
      : 0;

/** Says whether pods that run now are replaced. */
function applyWorkload(cluster: SimulatedCluster, manifest: Manifest, given: Controller, old?: Controller): boolean {
  const { state } = cluster;
  let controller = resolved(manifest, given, old);
  if (sizeOf(controller) > MOST_REPLICAS) throw refusal(controller, `it has over ${MOST_REPLICAS} replicas`);
  if (old?.kind === "Deployment" && hasUnseenPods(state, old))
    throw refusal(controller, "its ReplicaSets are not known");
  const revised = old !== undefined && !isSameTemplate(old.template, controller.template);
  if (controller.kind === "StatefulSet") {
    if (old?.kind === "StatefulSet") controller = withRevisions(state, old, controller, revised);
    provideMemberClaims(state, controller, manifest.claimTemplates);
  }
  state.put(revised || sizeOf(controller) > sizeOf(old) ? supposed(controller) : controller);

  if (controller.kind === "DaemonSet") runDaemons(cluster, controller, revised);
  else if (controller.kind !== "Job") cluster.reconcile(controller);
  else if (!old) {
    for (let index = 0; index < podsWanted(controller); index++) {
      const pod = podOf(state, controller, `${controller.name}-${index}`);
      state.put(podWith(pod, { uid: `Pod:${pod.key}`, createdAt: cluster.now }));
    }
  }
  return revised && controller.kind !== "ReplicaSet" && controller.kind !== "ReplicationController";
}

/** Pods carry its template's labels, though nothing that it owns is known. */
export function hasUnseenPods(state: ClusterState, { uid, namespace, template }: Controller): boolean {
  const selector = selectorOf(template.labels);
  return (
    state.find("ReplicaSet", where.owner(uid)).length === 0 &&
    selector.length > 0 &&
    podsMatching(state, namespace, selector).length > 0
  );
}

/** The template that is replaced becomes a revision, by which the controller knows the members to roll. */
function withRevisions(state: ClusterState, old: StatefulSet, set: StatefulSet, revised: boolean): StatefulSet {
  if (!revised) return { ...set, currentRevision: old.currentRevision, updateRevision: old.updateRevision };
  const name = old.updateRevision ?? `${old.name}-before`;
  const { namespace, createdAt, template } = old;
  const key = keyOf(namespace, name);
  state.put({
    kind: "ControllerRevision",
    key,
    uid: key,
    namespace,
    name,
    labels: {},
    annotations: {},
    createdAt,
    template,
  });
  for (const pod of state.find("Pod", where.owner(old.uid)))
    if (!revisionOf(pod)) state.put(podWith(pod, { labels: { ...pod.labels, "controller-revision-hash": name } }));
  return { ...set, currentRevision: old.currentRevision ?? name, updateRevision: `${name}-next` };
}

/** A daemon pod takes its share even of a node that is full, so that no room is counted on twice. */
function runDaemons({ state, now }: SimulatedCluster, set: DaemonSet, revised: boolean): void {
  const pods = state.find("Pod", where.owner(set.uid)).filter(isActive);
  if (revised) for (const { key } of pods) state.remove("Pod", key);
  const served = new Set(revised ? [] : pods.map(({ node }) => node));
  for (const node of state.all("Node")) {
    const pod = served.has(node.name) ? undefined : daemonPodFor(state, set, node);
    if (pod) startOn(state, pod, node, now);
  }
}
