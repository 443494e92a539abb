import { SluiceError } from "@/lib/api/errors";
import type { RawObject } from "@/lib/api/manifests";
import { where } from "@/lib/cluster/indexes";
import type { Claim, ClusterObject } from "@/lib/cluster/objects";
import { isController, ownerFor, wantedBy } from "@/lib/cluster/owners/list";
import type { Controller } from "@/lib/cluster/owners/owner";
import { podsMatching } from "@/lib/cluster/pods";
import { selectorOf } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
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

const refusal = ({ kind, key }: ClusterObject, cause: string): SluiceError =>
  new SluiceError("invalid", `${kind} ${key} cannot be supposed: ${cause}.`);

/** What a manifest does not say, or is compared by other means. */
const UNCOMPARED = ["template", "resourceVersion", "status", "observedGeneration", "currentRevision", "updateRevision"];

const statedBy = (object: ClusterObject): string =>
  JSON.stringify(
    Object.entries(object)
      .filter(([key, value]) => value !== undefined && !UNCOMPARED.includes(key))
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  );

/** Whether the cluster is as the manifest says already, as far as Sluice reads it. */
export function isApplied(state: ClusterState, manifest: Manifest): boolean {
  const old = state.get(manifest.object.kind, manifest.object.key);
  if (!old) return false;
  const object = replacing(old, manifest.object);
  if (!isController(object) || !isController(old)) return statedBy(object) === statedBy(old);
  const controller = resolved(manifest, object, old);
  return isSameTemplate(controller.template, old.template) && statedBy(controller) === statedBy(old);
}

/** Applies one manifest as `kubectl apply` would, and says what that did. The controllers act once the cluster settles. */
export function applyManifest(cluster: SimulatedCluster, manifest: Manifest): string {
  const { state, now } = cluster;
  const { kind, key } = manifest.object;
  if (state.gaps.get(kind) === "forbidden") throw refusal(manifest.object, "Sluice may not list its kind");
  const old = state.get(kind, key);
  const object = old ? replacing(old, manifest.object) : { ...manifest.object, createdAt: now };
  const done = isApplied(state, manifest)
    ? `${kind} ${key} is like that already`
    : `${old ? "Replaces" : "Creates"} ${kind} ${key}`;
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
  if (!("replicas" in base && "replicas" in object)) return base;
  const asked = hasReplicas || !old || !("replicas" in old) ? object.replicas : old.replicas;
  return { ...base, replicas: Math.max(bounds?.min ?? 0, Math.min(asked, bounds?.max ?? asked)) };
}

/** Says whether pods that run now are replaced. */
function applyWorkload(cluster: SimulatedCluster, manifest: Manifest, given: Controller, old?: Controller): boolean {
  const controller = resolved(manifest, given, old);
  const { hasRevisions, rollsPods = false } = ownerFor(controller);
  if (wantedBy(controller) > MOST_REPLICAS) throw refusal(controller, `it has over ${MOST_REPLICAS} replicas`);
  if (old && hasRevisions && hasUnseenPods(cluster.state, old))
    throw refusal(controller, "its ReplicaSets are not known");
  if ("claimTemplates" in controller) provideMemberClaims(cluster.state, controller, manifest.claimTemplates);
  const rolls = rollsPods && old !== undefined && !isSameTemplate(old.template, controller.template);
  const grows = wantedBy(controller) > (old ? wantedBy(old) : 0);
  cluster.reconcile(rolls || grows ? supposed(controller) : controller, old);
  return rolls;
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
