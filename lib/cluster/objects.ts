/**
 * The cluster as a drain sees it. Objects are immutable and equal parts are shared,
 * so identity is a valid cache key. Times are milliseconds since the epoch.
 */
import type { PodSpec, Resources } from "./pod-spec";
import type { Labels, NodeSelector, Selector } from "./selector";
import type { Taint } from "./taints";

export interface OwnerRef {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
}

export interface Meta {
  /** `namespace/name`, or the name alone outside namespaces. */
  key: string;
  uid: string;
  /** Empty outside namespaces. */
  namespace: string;
  name: string;
  labels: Labels;
  /** Only those of `annotations.ts`. */
  annotations: Labels;
  createdAt: number;
  /** Set while terminating: the deadline, not the time of the request. */
  deletedAt?: number;
  /** The reference that says `controller: true`. */
  owner?: OwnerRef;
}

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
  taints: readonly Taint[];
  allocatable: Resources;
  /** The Ready condition. `Unknown` means that the kubelet is silent. */
  ready: "True" | "False" | "Unknown";
  conditions: readonly NodeCondition[];
  /** Unique names from `status.volumesAttached`, such as `kubernetes.io/csi/DRIVER^HANDLE`. */
  attachedVolumes: readonly string[];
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
  /** Why a container cannot run: CrashLoopBackOff, ImagePullBackOff and their like. */
  trouble?: string;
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

export interface Service extends Meta {
  kind: "Service";
  /** Absent where the Service selects no pods. */
  selector?: Selector;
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

export interface Webhook {
  name: string;
  /** The key of the Service behind it. Absent for a URL. */
  service?: string;
  failsClosed: boolean;
  /** Which of the requests that matter to a drain its rules match. */
  intercepts: readonly ("pods" | "evictions")[];
  namespaceSelector: Selector;
  objectSelector: Selector;
  /** It has CEL match conditions, so it may apply to fewer requests than its rules say. */
  conditional: boolean;
}

export interface WebhookConfiguration<K extends string> extends Meta {
  kind: K;
  webhooks: readonly Webhook[];
}

export type ClusterObject =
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
  | Service
  | Namespace
  | PriorityClass
  | WebhookConfiguration<"ValidatingWebhookConfiguration">
  | WebhookConfiguration<"MutatingWebhookConfiguration">;

export type Kind = ClusterObject["kind"];
export type ObjectOf<K extends Kind> = Extract<ClusterObject, { kind: K }>;

export const keyOf = (namespace: string, name: string): string => (namespace ? `${namespace}/${name}` : name);

/** A code-point order, so that results never depend on the locale or on the order of arrival. */
export const byKey = (a: { key: string }, b: { key: string }): number => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0);
