import { distinct } from "@/lib/api/group";
import { lately } from "./memo";
import { hasAutoscalerMark, isFargateNode } from "./node-groups/signs";
import type { ClusterObject, Pod } from "./objects";
import { isLocal, type PodAffinityTerm, type PodSpec } from "./pod-spec";
import type { Labels, Requirement, Selector } from "./selector";

const joined = lately((word: string, name: string) => `${word} ${name}`);

/** The names under which `ClusterState.find` knows objects. All but an owner's hold a space, which no UID does. */
export const where = {
  namespace: (namespace: string): string => joined("ns", namespace),
  /** The hottest look-up of a simulation, so it builds no string. */
  owner: (uid: string): string => uid,
  /** Pods and volume attachments. */
  node: (name: string): string => joined("node", name),
  label: (namespace: string, key: string, value: string): string => `label ${namespace} ${key}=${value}`,
  claim: (namespace: string, name: string): string => `claim ${namespace}/${name}`,
  /** Events, by the UID of their pod. */
  about: (uid: string): string => `about ${uid}`,
  /** Pods and volumes, by the address that they mount from. */
  server: (address: string): string => `server ${address.replace(/\.svc(\..*)?$/, "")}`,
  /** Pods that a kubelet has yet to create, or has failed and may have rejected. */
  notStarted: "not started",
  unscheduled: "no node",
  /** Unscheduled pods that have preempted for a node. */
  nominated: "is nominated",
  /** Pods that are terminating, or have a node and are yet to start. */
  inTransit: "in transit",
  /** Nodes, as is the next. */
  fargate: "on Fargate",
  autoscalerMark: "autoscaler mark",
} as const;

/** Tools put these on every pod, and hardly a selector has no other. They would make up much of the index. */
const INCIDENTAL =
  /^(pod-template-(hash|generation)|controller-revision-hash|chart|heritage|helm\.sh\/chart|(app\.kubernetes\.io\/)?(version|part-of|managed-by)|(security|service)\.istio\.io\/.*)$/;

const indexed = (labels: Labels): [string, string][] => Object.entries(labels).filter(([key]) => !INCIDENTAL.test(key));

/** A requirement that names the values which every match must have, so that an index can serve it. */
function anchorOf(selector: Selector): Requirement | undefined {
  const named = selector.filter(({ key, operator }) => operator === "In" && !INCIDENTAL.test(key));
  return named.find(({ key }) => key === "app" || key.endsWith("/name")) ?? named[0];
}

/** Where something that selects pods is filed: under its anchor's values, else under `*`. */
export function selects(scope: string, selector: Selector | undefined): string[] {
  if (!selector) return [];
  const anchor = anchorOf(selector);
  return anchor ? anchor.values.map((value) => `selects ${scope} ${anchor.key}=${value}`) : [`selects ${scope} *`];
}

/** Where the pods that a selector may match are filed. */
export const mayMatch = lately((namespace: string, selector: Selector): readonly string[] => {
  const anchor = anchorOf(selector);
  if (!anchor) return [where.namespace(namespace)];
  return distinct(anchor.values).map((value) => where.label(namespace, anchor.key, value));
});

/** Every place where something that selects these labels may be filed. */
export const maySelect = lately((scope: string, labels: Labels): readonly string[] => [
  `selects ${scope} *`,
  ...indexed(labels).map(([key, value]) => `selects ${scope} ${key}=${value}`),
]);

/** The scope of affinity terms that reach beyond their pod's namespace. */
export const ANY_NAMESPACE = "*";

export const affinityTerms = ({ podAffinity, podAntiAffinity }: PodSpec): PodAffinityTerm[] =>
  [podAffinity, podAntiAffinity].flatMap(({ required, preferred }) => [
    ...required,
    ...preferred.map(({ term }) => term),
  ]);

const labelNames = lately((namespace: string, labels: Labels) =>
  indexed(labels).map(([key, value]) => where.label(namespace, key, value)),
);

const specNames = lately((namespace: string, spec: PodSpec) => [
  ...spec.claims.map((claim) => where.claim(namespace, claim)),
  ...spec.nfsServers.map(where.server),
  ...affinityTerms(spec).flatMap((term) => selects(isLocal(term) ? namespace : ANY_NAMESPACE, term.selector)),
]);

function podNames(pod: Pod): string[] {
  const names = [...labelNames(pod.namespace, pod.labels), ...specNames(pod.namespace, pod.spec)];
  names.push(pod.node ? where.node(pod.node) : where.unscheduled);
  if (!pod.node && pod.nominatedNode) names.push(where.nominated);
  if (pod.deletedAt !== undefined || (pod.node && pod.phase === "Pending")) names.push(where.inTransit);
  if (pod.creating || (pod.phase === "Failed" && pod.stopReason)) names.push(where.notStarted);
  return names;
}

function ownNames(object: ClusterObject): string[] {
  switch (object.kind) {
    case "Pod":
      return podNames(object);
    case "PodDisruptionBudget":
    case "Service":
      return selects(object.namespace, object.selector);
    case "Node":
      return [
        ...(isFargateNode(object) ? [where.fargate] : []),
        ...(hasAutoscalerMark(object) ? [where.autoscalerMark] : []),
      ];
    case "PersistentVolume":
      return object.server ? [where.server(object.server)] : [];
    case "VolumeAttachment":
      return [where.node(object.node)];
    case "Event":
      return [where.about(object.about)];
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
