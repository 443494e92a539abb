import { keyOf, type Pod, type PodTemplate, type StatefulSet } from "../objects";
import type { Labels } from "../selector";
import type { ClusterState } from "../state";
import type { Owner, PodSource } from "./owner";

export const REVISION_LABEL = "controller-revision-hash";

const ordinalOf = (name: string): number => Number(name.slice(name.lastIndexOf("-") + 1));

export const revisionOf = (pod: Pod): string | undefined => pod.labels[REVISION_LABEL];

/** The names of the pods that the set wants, in order. */
export const memberNames = (set: StatefulSet): string[] =>
  Array.from({ length: set.replicas }, (_, index) => `${set.name}-${set.firstOrdinal + index}`);

export const isHeldBack = (set: StatefulSet, name: string): boolean =>
  set.updateStrategy === "RollingUpdate" && ordinalOf(name) < set.firstOrdinal + set.partition;

/** The revision that a member is created from. Under OnDelete that is always the pending update. */
const targetRevision = (set: StatefulSet, name: string): string | undefined =>
  isHeldBack(set, name) ? set.currentRevision : set.updateRevision;

const templateAt = (state: ClusterState, set: StatefulSet, revision?: string): PodTemplate | undefined =>
  revision === undefined || revision === set.updateRevision
    ? set.template
    : state.get("ControllerRevision", keyOf(set.namespace, revision))?.template;

export const claimsOfMember = (set: StatefulSet, name: string): string[] =>
  set.claimTemplates.map((template) => `${template}-${name}`);

export function labelsOfMember(set: StatefulSet, name: string): Labels {
  const revision = targetRevision(set, name);
  return {
    "statefulset.kubernetes.io/pod-name": name,
    "apps.kubernetes.io/pod-index": `${ordinalOf(name)}`,
    ...(revision && { [REVISION_LABEL]: revision }),
  };
}

function source(state: ClusterState, set: StatefulSet, name: string, model?: Pod): PodSource {
  const revision = targetRevision(set, name);
  const template = templateAt(state, set, revision) ?? set.template;
  const own = { labels: labelsOfMember(set, name), claims: claimsOfMember(set, name) };
  if (!model) return { template, ...own };
  const unchanged = !revision || (revisionOf(model) ?? revision) === revision;
  const origin = unchanged ? template : templateAt(state, set, revisionOf(model));
  // Another member's labels and claims are its own, so it never serves as an exact copy.
  return { template: model.name === name ? template : { ...template }, origin, ...own };
}

export const statefulSet: Owner<StatefulSet> = {
  apiVersion: "apps/v1",
  kind: "StatefulSet",
  cachedAs: "StatefulSet",
  keepsNames: true,
  rollsPods: true,
  spreadsReplicas: true,
  wanted: ({ replicas }) => replicas,
  waitsUntilStopped: () => true,
  source,
  dependsOn: (set, name) =>
    set.currentRevision !== set.updateRevision && isHeldBack(set, name) ? ["ControllerRevision"] : [],
};
