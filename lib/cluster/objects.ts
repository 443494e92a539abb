/**
 * The cluster as a drain sees it. Objects are immutable and equal parts are shared,
 * so identity is a valid cache key. Times are milliseconds since the epoch.
 */
import type { Meta } from "./meta";
import type { OperatorObject } from "./operators/objects";
import type { PodSpec, Quantities, Reference, Resources } from "./pod-spec";
import type { Labels, NodeSelector, Selector } from "./selector";
import type { Taint } from "./taints";

export type { Meta, OwnerRef } from "./meta";

export interface NodeCondition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  since?: number;
}

export interface Node extends Meta {
  kind: "Node";
  resourceVersion: string;
  unschedulable: boolean;
  /** Who set `spec.unschedulable`, where that is not who wrote the note of the cordon. */
  outsideCordon?: { manager: string; at: number };
  taints: readonly Taint[];
  allocatable: Resources;
  /** The Ready condition. `Unknown` means that the kubelet is silent. */
  ready: "True" | "False" | "Unknown";
  conditions: readonly NodeCondition[];
  /** Unique names from `status.volumesAttached`, such as `kubernetes.io/csi/DRIVER^HANDLE`. */
  attachedVolumes: readonly string[];
  /** Those that it lists, as `etcd:v3.5`. */
  images: readonly string[];
  bootId?: string;
  kubeletVersion?: string;
  kernelVersion?: string;
  osImage?: string;
}

export interface Pod extends Meta {
  kind: "Pod";
  spec: PodSpec;
  node?: string;
  nominatedNode?: string;
  /** Its spec was changed after admission, which Kubernetes records from 1.33 on. */
  edited?: boolean;
  phase: "Pending" | "Running" | "Succeeded" | "Failed" | "Unknown";
  ready: boolean;
  /** When the PodScheduled condition became true. */
  scheduledAt?: number;
  /** When the Ready condition became true. */
  readyAt?: number;
  startedAt?: number;
  restarts: number;
  /** The scheduler's message while it finds no node. */
  unschedulable?: string;
  /** Its kubelet has taken it on, and has created none of its containers. */
  creating?: boolean;
  /** Why a container cannot run: CrashLoopBackOff, ImagePullBackOff and their like. */
  trouble?: string;
  /** Why it, or a container of it, has stopped: Evicted, OOMKilled and their like. */
  stopReason?: string;
  /** Of a failed pod: the first that is not 0. */
  exitCode?: number;
  /** Why a restarted container last ended. */
  lastExit?: string;
  /** What the pod occupies during an in-place resize, where that differs from `spec.requests`. */
  occupies?: Resources;
  finalizers: readonly string[];
}

export interface PodTemplate {
  labels: Labels;
  /** Only those of `annotations.ts`. */
  annotations: Labels;
  /** With the defaults that the API server gives pods: requests from limits, host ports under hostNetwork. */
  spec: PodSpec;
  nodeName?: string;
}

export type IntOrPercent = number | string;

interface Replicated extends Meta {
  generation: number;
  replicas: number;
  template: PodTemplate;
  minReadySeconds: number;
  /** The message of its ReplicaFailure condition, while it cannot create pods. */
  creationFailure?: string;
}

export interface ReplicaSet extends Replicated {
  kind: "ReplicaSet";
}

export interface ReplicationController extends Replicated {
  kind: "ReplicationController";
}

export interface Deployment extends Replicated {
  kind: "Deployment";
  paused: boolean;
  strategy: { type: "Recreate" } | { type: "RollingUpdate"; maxSurge: IntOrPercent; maxUnavailable: IntOrPercent };
  /** `status.observedGeneration`, where there is a status. */
  observedGeneration?: number;
}

export interface StatefulSet extends Replicated {
  kind: "StatefulSet";
  ordered: boolean;
  firstOrdinal: number;
  updateStrategy: "RollingUpdate" | "OnDelete";
  /** `rollingUpdate.partition`; without that block, `status.currentReplicas`. */
  partition: number;
  currentRevision?: string;
  updateRevision?: string;
  /** Names of the volume claim templates. */
  claimTemplates: readonly string[];
}

export interface ControllerRevision extends Meta {
  kind: "ControllerRevision";
  template?: PodTemplate;
}

export interface DaemonSet extends Meta {
  kind: "DaemonSet";
  minReadySeconds: number;
  template: PodTemplate;
}

export interface FailureRule {
  action: "FailJob" | "FailIndex" | "Ignore" | "Count";
  onExitCodes?: { operator: "In" | "NotIn"; values: readonly number[] };
  onPodConditions?: readonly { type: string; status: string }[];
}

export interface Job extends Meta {
  kind: "Job";
  generation: number;
  template: PodTemplate;
  parallelism: number;
  completions?: number;
  backoffLimit: number;
  backoffLimitPerIndex?: number;
  failureRules: readonly FailureRule[];
  /** `podReplacementPolicy: Failed`: the replacement waits until the old pod has stopped. */
  waitsForTermination: boolean;
  suspended: boolean;
  /** When `activeDeadlineSeconds` runs out. */
  deadlineAt?: number;
  failed: number;
  succeeded: number;
  result?: "Complete" | "Failed";
}

export interface Budget extends Meta {
  kind: "PodDisruptionBudget";
  /** Changes whenever the budget does. */
  resourceVersion: string;
  /** Absent selects nothing; empty selects every pod of the namespace. */
  selector?: Selector;
  minAvailable?: IntOrPercent;
  maxUnavailable?: IntOrPercent;
  alwaysAllowsUnhealthy: boolean;
  status?: BudgetStatus;
}

export interface BudgetStatus {
  /** False while `observedGeneration` is behind. */
  observed: boolean;
  allowed: number;
  currentHealthy: number;
  desiredHealthy: number;
  expectedPods: number;
  /** The controller's message when it cannot compute the budget. */
  syncFailure?: string;
}

export interface Claim extends Meta {
  kind: "PersistentVolumeClaim";
  volumeName?: string;
  /** Has a volume, and the binding is complete. */
  bound: boolean;
  lost: boolean;
  /** The UIDs of its owners, if all are pods. The garbage collector deletes it after the last of them. */
  ownerPods: readonly string[];
  storageClass?: string;
  accessModes: readonly string[];
  bytes: number;
}

export interface Volume extends Meta {
  kind: "PersistentVolume";
  nodeAffinity?: NodeSelector;
  /** The CSI driver and handle; in-tree cloud disks are given those that migration gives them. */
  csi?: { driver: string; handle: string };
  /** `local` or `hostPath`: the data is on one node's disk. */
  local: boolean;
  /** The path of a `hostPath` volume, which names another directory on each node. */
  hostPath?: string;
  /** The address of the NFS server, or the name of the Service, that it is mounted from. */
  server?: string;
  /** It is attached to a node before it is mounted there. */
  attaches: boolean;
  reclaimPolicy?: string;
  storageClass?: string;
  accessModes: readonly string[];
  bytes: number;
  /** The key of the claim that it is reserved for. */
  claim?: string;
}

export interface StorageClass extends Meta {
  kind: "StorageClass";
  provisioner: string;
  waitsForConsumer: boolean;
  allowedTopologies?: NodeSelector;
}

export interface CsiNode extends Meta {
  kind: "CSINode";
  drivers: readonly string[];
  /** Attach limits by driver. A driver that is absent has none. */
  limits: Readonly<Record<string, number>>;
}

export interface VolumeAttachment extends Meta {
  kind: "VolumeAttachment";
  node: string;
  driver: string;
  volumeName?: string;
}

export interface Quota extends Meta {
  kind: "ResourceQuota";
  /** `spec.hard`, in the units of `Resources`. */
  hard: Resources;
  /** `scopes` (as `Exists`) and `scopeSelector` together; `key` is the scope's name. */
  scopes: Selector;
}

export interface Limit {
  type: string;
  min: Quantities;
  max: Quantities;
  default: Quantities;
  defaultRequest: Quantities;
  maxLimitRequestRatio: Quantities;
}

export interface LimitRange extends Meta {
  kind: "LimitRange";
  limits: readonly Limit[];
}

/** The latest Warning event about an object. Its key is that object's UID. */
export interface Warning extends Meta {
  kind: "Warning";
  reason: string;
  message: string;
}

export interface Service extends Meta {
  kind: "Service";
  /** Absent where the Service selects no pods. */
  selector?: Selector;
  clusterIp?: string;
  /** Its load balancer sends requests only to nodes that have a backend: `externalTrafficPolicy: Local`. */
  balancesLocally: boolean;
}

/** A kubelet's event that it could not mount a volume of a pod. */
export interface MountFailure extends Meta {
  kind: "MountFailure";
  pod: string;
  missing?: Reference;
  at: number;
}

export interface Namespace extends Meta {
  kind: "Namespace";
}

export interface PriorityClass extends Meta {
  kind: "PriorityClass";
  value: number;
  globalDefault: boolean;
  neverPreempts: boolean;
}

/** Creating, evicting and deleting a pod, and changing a node. */
export type AdmittedRequest = "pods" | "evictions" | "deletions" | "nodes";

export interface Webhook {
  name: string;
  /** The key of the Service behind it. Absent for a URL. */
  service?: string;
  failsClosed: boolean;
  /** Which of the requests that matter to a drain its rules match. */
  intercepts: readonly AdmittedRequest[];
  namespaceSelector: Selector;
  objectSelector: Selector;
  /** It has CEL match conditions, so it may apply to fewer requests than its rules say. */
  conditional: boolean;
}

export interface WebhookConfiguration<K extends string> extends Meta {
  kind: K;
  webhooks: readonly Webhook[];
}

/** cluster-autoscaler's status, the only ConfigMap that is read. */
export interface AutoscalerStatus extends Meta {
  kind: "ConfigMap";
  /** `halted` says why a group does not grow for now. */
  groups: readonly { name: string; size?: number; max?: number; halted?: string }[];
  writtenAt?: number;
}

/** Karpenter's. `used` is the capacity of its nodes, which `limits` bound. */
export interface NodePool extends Meta {
  kind: "NodePool";
  requirements: Selector;
  nodeLabels: Labels;
  taints: readonly Taint[];
  limits: Resources;
  used: Resources;
  weight: number;
  halted?: string;
}

/** What a controller has said of a pod. */
export interface PodEvent extends Meta {
  kind: "Event";
  /** The pod's UID. */
  about: string;
  source: string;
  reason: string;
  message: string;
  at: number;
}

/** The scale subresource of a custom owner. Its name is that owner's UID. */
export interface Scale extends Meta {
  kind: "Scale";
  replicas: number;
  /** The pods that it counts, where the owner says. */
  selector?: Selector;
}

export type ClusterObject =
  | OperatorObject
  | Scale
  | Node
  | Pod
  | ReplicaSet
  | ReplicationController
  | Deployment
  | StatefulSet
  | ControllerRevision
  | DaemonSet
  | Job
  | Budget
  | Claim
  | Volume
  | StorageClass
  | CsiNode
  | VolumeAttachment
  | Quota
  | LimitRange
  | Warning
  | MountFailure
  | AutoscalerStatus
  | NodePool
  | PodEvent
  | Service
  | Namespace
  | PriorityClass
  | WebhookConfiguration<"ValidatingWebhookConfiguration">
  | WebhookConfiguration<"MutatingWebhookConfiguration">;

export type Kind = ClusterObject["kind"];
export type ObjectOf<K extends Kind> = Extract<ClusterObject, { kind: K }>;

/** Joined, since V8 would keep a concatenation in pieces, which take more memory and are slow to compare. */
export const keyOf = (namespace: string, name: string): string => (namespace ? [namespace, name].join("/") : name);

/** A code-point order, so that results never depend on the locale or on the order of arrival. */
export const byKey = (a: { key: string }, b: { key: string }): number => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0);
