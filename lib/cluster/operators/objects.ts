/** What is kept of the operators' own resources. */
import type { Meta } from "../meta";
import type { Labels } from "../selector";

export interface PostgresCluster extends Meta {
  kind: "Cluster";
  instances: number;
  phase?: string;
}

export interface Postgresql extends Meta {
  kind: "postgresql";
  status?: string;
  maintenanceWindows: readonly string[];
  /** The node labels that its own node affinity requires. */
  affinityKeys: readonly string[];
}

export interface ZalandoConfiguration extends Meta {
  kind: "OperatorConfiguration";
  readinessLabel: Labels;
  maintenanceWindows: readonly string[];
  ignoresWindows: boolean;
}

export interface CloneSet extends Meta {
  kind: "CloneSet";
  reusesClaims: boolean;
}

export interface LeaderWorkerSet extends Meta {
  kind: "LeaderWorkerSet";
  groups: number;
  /** The pods in a group, with its leader. */
  size: number;
  restartsGroup: boolean;
}

export interface JobSet extends Meta {
  kind: "JobSet";
  restartsLeft: number;
  /** Its failure policy's. An empty list of reasons or of replicated Jobs stands for all. */
  rules: readonly { action: string; reasons: readonly string[]; jobs: readonly string[]; readsMessage: boolean }[];
}

export interface Kafka extends Meta {
  kind: "Kafka";
  /** Why its Ready condition is not true. */
  notReady?: string;
}

export interface Elasticsearch extends Meta {
  kind: "Elasticsearch";
  health: string;
}

export interface CephCluster extends Meta {
  kind: "CephCluster";
  health?: string;
  /** The names of the health checks that fail, such as PG_DEGRADED. */
  checks: readonly string[];
}

export interface VirtualMachineInstance extends Meta {
  kind: "VirtualMachineInstance";
  evictionStrategy?: string;
  /** Its CPU is the model of the node that it started on. */
  hasHostModel: boolean;
  /** Why its LiveMigratable condition is not true. */
  notMigratable?: string;
}

export interface LonghornReplica extends Meta {
  kind: "Replica";
  volume: string;
  node?: string;
  /** `unused` has never held data. */
  health: "healthy" | "failed" | "unused";
  stopped: boolean;
}

export interface LonghornVolume extends Meta {
  kind: "Volume";
  robustness?: string;
}

export interface LonghornSetting extends Meta {
  kind: "Setting";
  value?: string;
}

export type OperatorObject =
  | PostgresCluster
  | Postgresql
  | ZalandoConfiguration
  | CloneSet
  | LeaderWorkerSet
  | JobSet
  | Kafka
  | Elasticsearch
  | CephCluster
  | VirtualMachineInstance
  | LonghornReplica
  | LonghornVolume
  | LonghornSetting;
