/** What is kept of the operators' own resources. */
import type { Meta } from "../meta";

export interface PostgresCluster extends Meta {
  kind: "Cluster";
  instances: number;
  phase?: string;
}

export interface Postgresql extends Meta {
  kind: "postgresql";
  status?: string;
  hasMaintenanceWindows: boolean;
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
  | Kafka
  | Elasticsearch
  | CephCluster
  | VirtualMachineInstance
  | LonghornReplica
  | LonghornVolume
  | LonghornSetting;
