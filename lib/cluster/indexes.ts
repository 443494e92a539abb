import type { ClusterObject, Pod } from "./objects";
import type { PodAffinityTerm, PodSpec } from "./pod-spec";
import type { Labels, Requirement, Selector } from "./selector";

/** The names under which `ClusterState.find` knows objects. */
export const where = {
  namespace: (namespace: string): string => `ns ${namespace}`,
  owner: (uid: string): string => `owner ${uid}`,
  /** Pods and volume attachments. */
  node: (name: string): string => `node ${name}`,
  label: (namespace: string, key: string, value: string): string => `label ${namespace} ${key}=${value}`,
  claim: (namespace: string, name: string): string => `claim ${namespace}/${name}`,
  unscheduled: "unscheduled",
  /** Unscheduled pods that have preempted for a node. */
  nominated: "nominated",
  /** Pods that are terminating, or have a node and are yet to start. */
  inTransit: "in transit",
} as const;

/** A requirement that names the values which every match must have, so that an index can serve it. */
export function anchorOf(selector: Selector): Requirement | undefined {
  const named = selector.filter(({ operator }) => operator === "In");
  return named.find(({ key }) => key === "app" || key.endsWith("/name")) ?? named[0];
}

/** Where something that selects pods is filed: under its anchor's values, else under `*`. */
function selects(scope: string, selector: Selector | undefined): string[] {
  if (!selector) return [];
  const anchor = anchorOf(selector);
  return anchor ? anchor.values.map((value) => `selects ${scope} ${anchor.key}=${value}`) : [`selects ${scope} *`];
}

/** Every place where something that selects these labels may be filed. */
export const maySelect = (scope: string, labels: Labels): string[] => [
  `selects ${scope} *`,
  ...Object.entries(labels).map(([key, value]) => `selects ${scope} ${key}=${value}`),
];

/** The scope of affinity terms that reach beyond their pod's namespace. */
export const ANY_NAMESPACE = "*";

export const affinityTerms = ({ podAffinity, podAntiAffinity }: PodSpec): PodAffinityTerm[] =>
  [podAffinity, podAntiAffinity].flatMap(({ required, preferred }) => [
    ...required,
    ...preferred.map(({ term }) => term),
  ]);

function podNames(pod: Pod): string[] {
  const names = [pod.node ? where.node(pod.node) : where.unscheduled];
  if (!pod.node && pod.nominatedNode) names.push(where.nominated);
  if (pod.deletedAt !== undefined || (pod.node && pod.phase === "Pending")) names.push(where.inTransit);
  for (const [key, value] of Object.entries(pod.labels)) names.push(where.label(pod.namespace, key, value));
  for (const claim of pod.spec.claims) names.push(where.claim(pod.namespace, claim));
  for (const term of affinityTerms(pod.spec)) {
    const local = term.namespaces.length === 0 && !term.namespaceSelector;
    names.push(...selects(local ? pod.namespace : ANY_NAMESPACE, term.selector));
  }
  return names;
}

function ownNames(object: ClusterObject): string[] {
  switch (object.kind) {
    case "Pod":
      return podNames(object);
    case "PodDisruptionBudget":
    case "Service":
      return selects(object.namespace, object.selector);
    case "VolumeAttachment":
      return [where.node(object.node)];
    default:
      return [];
  }
}

export function indexNames(object: ClusterObject): string[] {
  const names = ownNames(object);
  if (object.namespace) names.push(where.namespace(object.namespace));
  if (object.owner) names.push(where.owner(object.owner.uid));
  return names;
}
