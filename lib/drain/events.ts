/**
 * Everything that can happen in a run. These are stored in the journal, so a later release must still read them:
 * add types and optional fields, and change nothing.
 */
import type { WorkloadRef } from "@/lib/api/common";
import type { ExecResult, GateName, GateResult, NodeVersions } from "@/lib/api/gates";
import type { NodeJob } from "@/lib/api/jobs";
import type { NodeFilter } from "@/lib/api/node-filter";
import type { CordonNote } from "@/lib/api/nodes";
import type { Options } from "@/lib/api/options";
import type { Finding, PreviewPod, WorkloadImpact } from "@/lib/api/preview";
import type { EndState, NodeAction, NodePhase, Schedule, Wait, WayOut } from "@/lib/api/runs";
import type { PodRef, Step, StepResult } from "@/lib/api/steps";
import type { OwnerRef } from "@/lib/cluster/objects";
import type { Resources } from "@/lib/cluster/pod-spec";
import type { Labels } from "@/lib/cluster/selector";

/** What the accepted preview expected. */
export interface Forecast {
  pods: PreviewPod[];
  workloads: Pick<WorkloadImpact, "workload" | "readyNow" | "readyLowest" | "readyAfter" | "pendingReplacements">[];
}

export interface Plan {
  id: string;
  by: string;
  reason?: string;
  /** The name that the caller gave its start. */
  startKey?: string;
  options: Options;
  schedule?: Schedule;
  /** What chose the nodes, unless they were named. */
  filter?: NodeFilter;
  /** In order. A roll has one batch away at a time; a drain has a single batch. */
  batches: { name: string; uid: string }[][];
  /** Giving an option has not accepted the findings about it that come later. */
  acceptListedOnly?: boolean;
  /** Runs whose claims this one may take. */
  takesOver: string[];
  /** The key of Sluice's own pod, which leaves last. */
  ownPod?: string;
  /** Absent while the run is itself the preview. */
  forecast?: Forecast;
  accepted: Finding[];
  /** The ids and codes that the caller gave. A code also covers what a later preview finds. */
  accept?: string[];
  estimatedSeconds?: number;
}

export interface PlannedPod {
  uid: string;
  key: string;
  namespace: string;
  name: string;
  node: string;
  workload: WorkloadRef;
  /** A controller is expected to make another. */
  replaceable: boolean;
  /** Its replacement could land on a cordoned node. */
  mayReturn: boolean;
  /** It is down with its node, so its workload lacks it already. */
  onDeadNode?: true;
  /** Names of its PersistentVolumes that are attached to the node. */
  volumes: string[];
  /** The run lets it finish. `deadlineAt` is when Kubernetes would stop it. */
  work?: { startedAt: number; deadlineAt?: number };
}

/** A roll's node as it was before its maintenance. */
export interface NodeBaseline {
  versions?: NodeVersions;
  pool?: string;
  controlPlane: boolean;
  labels: Labels;
  /** Status by type. */
  conditions: Labels;
  /** Each as `key:effect`. */
  taints: string[];
  allocatable: Resources;
  /** A static pod has no `owner`. */
  daemons: { name: string; namespace: string; owner?: OwnerRef; start: string; toleratesCordon: boolean }[];
}

/** What the API server showed of a node once its maintenance was over. Only what is newer is evidence. */
export interface LastStatus {
  bootId?: string;
  /** `startOf` each of its daemon pods. */
  starts: string[];
}

/** Without a problem, the gate has passed. */
export type GateChange = Pick<GateResult, "name" | "problem" | "waivedBy">;

export type RunEvent =
  | { type: "created"; plan: Plan }
  | { type: "started" }
  /** It has nothing in progress, and lets other runs use the cluster until it is started again. */
  | { type: "queued"; message: string }
  /** `since` is when the cluster was last in sight. It is recorded again when the cause changes. */
  | { type: "cluster-lost"; message: string; since?: number }
  | { type: "cluster-back" }
  | { type: "paused"; message: string; by?: string; unaccepted?: Finding[]; leftOn?: string }
  | { type: "resumed"; by: string }
  /** Another process has picked the run up, so requests in flight will never be answered. */
  | { type: "interrupted"; ownPod?: string; since?: number }
  /** Several `batches` mean that the nodes are no longer safe together. */
  | { type: "reviewed"; batches: string[][]; forecast: Forecast }
  | { type: "ending"; state: EndState; message: string; by?: string; keepCordoned?: boolean }
  | { type: "ended"; state: EndState; message: string }
  /** `basis` names the budget state that an eviction was sent on; `replaces` is what a patch overwrites. */
  | { type: "requested"; step: Step; basis?: string; replaces?: { note?: CordonNote; restartedAt?: string } }
  | { type: "answered"; step: Step; result: StepResult }
  | { type: "node-cordoned"; node: string; wasCordoned: boolean }
  /** By someone else. */
  | { type: "node-uncordoned"; node: string }
  | { type: "node-out-of-service"; node: string }
  | { type: "node-released"; node: string; cordoned: boolean }
  | { type: "node-phase"; node: string; phase: NodePhase; message?: string; bootId?: string }
  /** Its command begins. */
  | { type: "maintenance-attended"; node: string; by: string; attempt?: string }
  | { type: "maintenance-unattended"; node: string; by: string }
  /** The planned pods have left. `remaining` are the others that are still there, daemon and mirror pods aside. */
  | { type: "node-empty"; node: string; remaining?: PodRef[] }
  | {
      type: "node-action";
      node: string;
      action: NodeAction;
      by: string;
      gates?: GateName[];
      rerun?: true;
      byResuming?: true;
    }
  /** Pods may have landed on it since it was empty. */
  | { type: "drain-restarted"; node: string; message: string }
  | { type: "status-recorded"; node: string; status: LastStatus }
  /** It was deleted before its turn, and is there again under a new UID. */
  | { type: "node-registered"; node: string; uid: string }
  /** The UIDs of the nodes that are no successors. */
  | { type: "pools-recorded"; established: string[] }
  /** They have come to match the roll's filter while it waited. */
  | { type: "nodes-added"; nodes: { name: string; uid: string; goesFirst: boolean }[] }
  /** It was never begun: it no longer matches the filter, or is still due and the time is up. */
  | { type: "node-left-out"; node: string; isStillDue: boolean; cause: string }
  | { type: "node-recorded"; node: string; before: NodeBaseline }
  | { type: "node-gates"; node: string; changes: GateChange[]; after?: NodeVersions }
  | { type: "node-away"; node: string; away: boolean }
  /** It was deleted. Without a successor, no node is in its place. */
  | { type: "node-replaced"; node: string; successor?: { name: string; uid: string } }
  | ({ type: "job-changed"; node: string; seen: boolean; ran: boolean } & Pick<NodeJob, "status" | "cause">)
  | { type: "exec-ended"; node: string; result: ExecResult; attempt?: string }
  | { type: "pods-planned"; node: string; pods: PlannedPod[] }
  | { type: "pod-arrived"; pod: PlannedPod }
  | { type: "pod-waiting"; pod: string; wait?: Wait }
  /** It is on its way out, though no eviction of this run is known to have been accepted. */
  | { type: "pod-terminating"; pod: string }
  /** One that the run waited for, and that has `finished`, is left for its owner to read and remove. */
  | { type: "pod-gone"; pod: string; finished?: true }
  /** By `--skip-wait-for-delete-timeout`, or because its node was deleted. */
  | { type: "pod-not-awaited"; pod: string }
  | { type: "way-out"; pod: string; wayOut: WayOut; by: string }
  | { type: "way-out-withdrawn"; pod: string; wayOut: WayOut; by: string }
  | { type: "surge-abandoned"; pod: string; message: string }
  | { type: "volumes-detached"; pod: string }
  | { type: "replacement-created"; pod: string; uid: string; key: string; name: string }
  | { type: "replacement-scheduled"; pod: string; node: string }
  | { type: "replacement-ready"; pod: string }
  | { type: "replacement-lost"; pod: string }
  /** Its Job has ended. */
  | { type: "pod-not-replaced"; pod: string }
  /** `known` are the UIDs of its pods that exist already, and so replace nothing. `had` is what the preview saw. */
  | { type: "workload-tracked"; workload: WorkloadRef; ready: number; had?: number; known: string[] }
  | { type: "workload-ready"; workload: string; ready: number }
  | { type: "workloads-recovered" }
  /** It may come after `ended`. */
  | { type: "notification-failed"; message: string };

/** On what a run found only after a time in which it did not watch. */
export type EventTime = {
  /** By the cluster's own timestamp. */
  happenedAt?: number;
  /** The cluster keeps no timestamp of it. */
  unobserved?: true;
};

export type RunEventOf<T extends RunEvent["type"]> = Extract<RunEvent, { type: T }>;
export type RecordedEvent = RunEvent & EventTime & { at: number };
