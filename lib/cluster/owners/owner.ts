import type { Kind, ObjectOf, Pod, PodTemplate } from "../objects";
import type { Labels } from "../selector";
import type { ClusterState } from "../state";

export type ControllerKind =
  "ReplicaSet" | "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicationController" | "Job";
export type Controller = ObjectOf<ControllerKind>;

/** What a controller makes a new pod from. */
export interface PodSource {
  template: PodTemplate;
  /** The template that the live pod came from, if that is known. */
  origin?: PodTemplate;
  /** What the controller adds for this one pod. */
  labels?: Labels;
  claims?: readonly string[];
}

/** What Sluice knows of one kind of owner. Whatever is left out is as for an owner that replaces a pod like for like. */
export interface Owner<C extends Controller = Controller> {
  apiVersion: string;
  kind: string;
  /** The kind under which its objects are in the cluster's state. The methods are given those objects. */
  cachedAs?: C["kind"];
  /** Its pods belong to their nodes, so a drain leaves them. */
  staysOnNode?: boolean;
  /** Its pods do work that ends, and a replacement starts over. */
  runsToCompletion?: boolean;
  /** A pod comes back under its own name, and its members leave one at a time. */
  keepsNames?: boolean;
  /** It is known to replace its pods like for like, even where it is not marked as their controller. */
  recreatesPods?: boolean;
  /** The scheduler spreads its pods by default. */
  spreadsReplicas?: boolean;
  /** It is one revision of its own owner, which is the workload that people know. */
  isRevision?: boolean;
  /** It has no pods of its own, but ReplicaSets that have. */
  hasRevisions?: boolean;
  /** A change of its template replaces its running pods. */
  rollsPods?: boolean;
  /** How many pods it wants now. */
  wanted?(controller: C): number;
  /** Whether it replaces a pod only once that has stopped. Others do as soon as it begins to terminate. */
  waitsUntilStopped?(controller: C): boolean;
  /** How long it waits before it replaces a pod. */
  replacementDelayMs?(controller: C): number;
  /** Set once it has ended, and replaces nothing more. */
  result?(controller: C): "Complete" | "Failed" | undefined;
  /** Without it, its one template. `model` is a live pod of the workload. */
  source?(state: ClusterState, controller: C, name: string, model?: Pod): PodSource;
  /** Whether all its pods came from the template that it has now. */
  keptTemplate?(controller: C): boolean;
  /** Further kinds without which this pod cannot be predicted. */
  dependsOn?(controller: C, name: string): Kind[];
}
