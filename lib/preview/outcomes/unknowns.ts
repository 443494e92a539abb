import { isOneOff } from "@/lib/cluster/completion";
import { affinityTerms } from "@/lib/cluster/indexes";
import { runsOnFargate } from "@/lib/cluster/node-groups/fargate";
import { keyOf, type Kind, type Pod } from "@/lib/cluster/objects";
import { operatedBy, operatorOf, unreadKindOf } from "@/lib/cluster/operators/list";
import { scaleOver } from "@/lib/cluster/owners/by-contract";
import { ownerFor, ownerOf } from "@/lib/cluster/owners/list";
import { isActive } from "@/lib/cluster/pods";
import { replacementFor } from "@/lib/cluster/replacement";
import type { ClusterState } from "@/lib/cluster/state";
import { builtInKind, controllerOf } from "@/lib/cluster/workloads";
import { growthFor } from "@/lib/scheduler/new-nodes";
import type { Question } from "../scenario";
import { unmodelledIn } from "./unmodelled";

/** Why a pod's fate cannot be predicted. */
export type Unknown =
  | { reason: "custom-scheduler"; name: string }
  /** Without `apiVersion`, the kind is known and the object, whose settings decide, is missing. */
  | { reason: "unknown-controller"; name: string; apiVersion?: string }
  | { reason: "device-claim" }
  | { reason: "unmodelled"; name: string }
  | { reason: "forbidden"; name: Kind }
  | { reason: "forbidden"; name: Kind; operator: string }
  | { reason: "absent"; name: Kind };

function unknownOwner(state: ClusterState, pod: Pod): Unknown[] {
  const [{ owner }, operator, unread] = [pod, operatorOf(pod), unreadKindOf(state, pod)];
  if (operator && unread) return [{ reason: "forbidden", name: unread, operator: operator.name }];
  if (operator?.restartsWith && !operatedBy(state, pod)) return [{ reason: "unknown-controller", name: operator.name }];
  if (!owner || builtInKind(owner) || ownerOf(owner).recreatesPods) return [];
  const isKnown = operator
    ? operatedBy(state, pod) || operator.reads.length === 0
    : isOneOff(state, pod) || scaleOver(state, pod);
  return isKnown ? [] : [{ reason: "unknown-controller", name: owner.kind, apiVersion: owner.apiVersion }];
}

export function unknownsAbout(question: Question, pod: Pod): Unknown[] {
  const { state } = question;
  if (!isActive(pod)) return [];
  const unknowns = unknownOwner(state, pod);
  const next = replacementFor(state, pod);
  if (next && next.node === undefined) {
    const { schedulerName, usesDeviceClaims } = next.spec;
    if (!state.schedulers.includes(schedulerName) && !(runsOnFargate(next) && growthFor(state, next)))
      unknowns.push({ reason: "custom-scheduler", name: schedulerName });
    if (usesDeviceClaims || pod.spec.usesDeviceClaims) unknowns.push({ reason: "device-claim" });
    for (const name of unmodelledIn(state, next)) unknowns.push({ reason: "unmodelled", name });
  }
  for (const name of gapsThatMatter(question, pod)) {
    // An empty list of budgets or quotas is a cluster as it may well be. A claim without its volume is not.
    if (state.gaps.get(name) === "forbidden") unknowns.push({ reason: "forbidden", name });
    else if (name === "PersistentVolumeClaim" || name === "PersistentVolume") unknowns.push({ reason: "absent", name });
  }
  return unknowns;
}

/** The kinds that are not known, and that could change what becomes of this pod. */
export function gapsThatMatter({ state, options }: Pick<Question, "state" | "options">, pod: Pod): Kind[] {
  if (state.gaps.size === 0 || !isActive(pod)) return [];
  const next = replacementFor(state, pod);
  const ownerKind = pod.owner && builtInKind(pod.owner);
  return [
    ...(options.disableEviction || pod.phase === "Pending" ? [] : ["PodDisruptionBudget" as const]),
    ...(ownerKind ? [ownerKind] : []),
    ...(next ? [...kindsToCreate(state, next), ...kindsToPlace(state, next)] : []),
  ].filter((kind) => state.gaps.has(kind));
}

function kindsToCreate(state: ClusterState, pod: Pod): Kind[] {
  const kinds: Kind[] = ["ResourceQuota"];
  const { priorityClassName } = pod.spec;
  if (priorityClassName && !priorityClassName.startsWith("system-")) kinds.push("PriorityClass");
  const controller = controllerOf(state, pod);
  if (controller) kinds.push(...(ownerFor(controller).dependsOn?.(controller, pod.name) ?? []));
  return kinds;
}

function kindsToPlace(state: ClusterState, { namespace, spec }: Pod): Kind[] {
  const kinds: Kind[] = [];
  const claims = spec.claims.map((name) => state.get("PersistentVolumeClaim", keyOf(namespace, name)));
  const needsNewVolume = spec.ephemeralVolumes.length > 0 || claims.some((claim) => claim?.bound === false);
  const attaches = claims.some((claim) => state.get("PersistentVolume", claim?.volumeName ?? "")?.csi);
  if (claims.length > 0) kinds.push("PersistentVolumeClaim");
  if (claims.some((claim) => claim?.bound)) kinds.push("PersistentVolume");
  if (needsNewVolume) kinds.push("StorageClass");
  if (attaches || needsNewVolume) kinds.push("CSINode");
  if (attaches && state.all("CSINode").some(({ limits }) => Object.keys(limits).length > 0))
    kinds.push("VolumeAttachment");
  if (affinityTerms(spec).some((term) => term.namespaceSelector?.length)) kinds.push("Namespace");
  return kinds;
}
