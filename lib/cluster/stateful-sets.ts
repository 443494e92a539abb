import { keyOf, type Pod, type PodTemplate, type StatefulSet } from "./objects";
import type { ClusterState } from "./state";

export const REVISION_LABEL = "controller-revision-hash";

export const ordinalOf = (name: string): number => Number(name.slice(name.lastIndexOf("-") + 1));

export const revisionOf = (pod: Pod): string | undefined => pod.labels[REVISION_LABEL];

/** The names of the pods that the set wants, in order. */
export const memberNames = (set: StatefulSet): string[] =>
  Array.from({ length: set.replicas }, (_, index) => `${set.name}-${set.firstOrdinal + index}`);

export const isHeldBack = (set: StatefulSet, name: string): boolean =>
  set.updateStrategy === "RollingUpdate" && ordinalOf(name) < set.firstOrdinal + set.partition;

/** The revision that a member is created from. Under OnDelete that is always the pending update. */
export const targetRevision = (set: StatefulSet, name: string): string | undefined =>
  isHeldBack(set, name) ? set.currentRevision : set.updateRevision;

export const templateAt = (state: ClusterState, set: StatefulSet, revision?: string): PodTemplate | undefined =>
  revision === undefined || revision === set.updateRevision
    ? set.template
    : state.get("ControllerRevision", keyOf(set.namespace, revision))?.template;

export const claimsOfMember = (set: StatefulSet, name: string): string[] =>
  set.claimTemplates.map((template) => `${template}-${name}`);
