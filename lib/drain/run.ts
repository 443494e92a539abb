import type { WorkloadRef } from "@/lib/api/common";
import { holdsUp, type ExecResult, type GateName, type GateResult, type NodeVersions } from "@/lib/api/gates";
import { hasDoneItsWork, type NodeJob } from "@/lib/api/jobs";
import type { CordonNote } from "@/lib/api/nodes";
import type { Finding, PreviewPod } from "@/lib/api/preview";
import type { EndState, NodePhase, RunState, RunWorkload, Wait, WayOut } from "@/lib/api/runs";
import type { PodRef, Step, StepResult } from "@/lib/api/steps";
import type { Forecast, LastStatus, NodeBaseline, Plan, PlannedPod, RecordedEvent } from "./events";

export interface JobProgress extends NodeJob {
  statusAt: number;
  /** It has been in the cache. */
  seen: boolean;
  /** Its pod has been seen running before any reboot. */
  ran: boolean;
}

export interface NodeProgress {
  name: string;
  uid: string;
  phase: NodePhase;
  phaseAt: number;
  failedIn?: NodePhase;
  /** The roll itself has skipped it, as it was asked to. */
  leftOut?: { isStillDue: boolean; cause: string };
  message?: string;
  /** A preview that is still current covers it. */
  reviewed: boolean;
  /** That preview was made after the cordon, so a pod that it lacks has ignored the cordon and needs no new one. */
  reviewedHeld?: boolean;
  /** The run's claim and cordon have been seen on the node. */
  held: boolean;
  cordoned: boolean;
  wasCordoned: boolean;
  /** Who had cordoned it before, and why. */
  earlierNote?: CordonNote;
  /** Someone else's uncordon has been noticed, and has paused the run. */
  uncordoned: boolean;
  /** Absent until they have been chosen. */
  pods?: PodProgress[];
  /** The pods that left it before its drain was restarted. */
  takenEarlier?: PodProgress[];
  /** Its out-of-service taint has been seen. */
  outOfService?: boolean;
  confirmedEmpty: boolean;
  /** The pods that were on it when the planned ones had left. */
  remaining?: PodRef[];
  /** When the client that ran its maintenance command was found to be gone. */
  unattendedAt?: number;
  /** At its hand-over. */
  bootId?: string;
  /** Absent until it has been recorded for the latest end of its maintenance. */
  lastStatus?: LastStatus & { at: number };
  /** All that have been recorded. */
  statuses: LastStatus[];
  before?: NodeBaseline;
  after?: NodeVersions;
  deleted?: boolean;
  successor?: { name: string; uid: string };
  gates: Map<GateName, GateResult>;
  /** Its maintenance command, while no end of it is known. */
  execBegun?: { at: number; by: string; attempt?: string };
  exec?: ExecResult & { at: number; attempt?: string };
  /** Its maintenance Job, unless a retry has given that up. */
  job?: JobProgress;
  /** All that may have been created. */
  jobs: JobProgress[];
  cordonedAt?: number;
  handedOverAt?: number;
  /** It was released because it had passed its gates. */
  verified?: boolean;
  /** When it stopped being Ready in its maintenance. */
  awayAt?: number;
  /** `--node-timeout` counts from here. */
  dueSince?: number;
  /** It has turned unhealthy after its uncordon. */
  relapsed?: boolean;
  startedAt?: number;
  emptyAt?: number;
  releasedAt?: number;
  endedAt?: number;
}

export interface Replacement extends PodRef {
  name: string;
  createdAt: number;
  node?: string;
  /** It landed on a node that the run had cordoned. */
  returned?: boolean;
  scheduledAt?: number;
  readyAt?: number;
}

export interface Surge {
  deployment: PodRef;
  restartedAt: string;
  previous?: string;
  at: number;
  abandoned?: string;
}

export interface PodProgress extends PlannedPod {
  /** It arrived after the plan was made, and is not evicted unless a person says so. */
  unplanned: boolean;
  tracked: boolean;
  /** An eviction may have been carried out: it is in flight, or `inDoubt`. */
  maybeEvicted: boolean;
  /** An earlier eviction timed out or got a 5xx, and no later answer has shown whether it was carried out. */
  inDoubt?: boolean;
  wayOut?: WayOut;
  /** The run no longer waits for it to finish terminating. */
  notAwaited: boolean;
  wait?: Wait;
  surge?: Surge;
  evictedAt?: number;
  goneAt?: number;
  /** The cache shows that too, and not only an answer. */
  seenGone?: true;
  goneUnobserved?: true;
  detachedAt?: number;
  replacement?: Replacement;
}

export interface WorkloadProgress {
  workload: WorkloadRef;
  readyBefore: number;
  /** How many Ready replicas the run waits for. A roll takes it anew at each node. */
  expected: number;
  ready: number;
  readyLowest: number;
  outages: RunWorkload["outages"];
  known: Set<string>;
  pods: PodProgress[];
}

/** The latest request about one thing. */
export interface Attempt {
  step: Step;
  basis?: string;
  /** Refusals in a row. */
  refusals: number;
  /** Absent while in flight. */
  answer?: StepResult & { at: number };
}

/** What is known of a run: the fold of its events. */
export interface Run {
  plan: Plan;
  state: RunState;
  message?: string;
  pausedBy?: string;
  /** Whoever last resumed it, if not who started it: it acts under their rights. */
  resumedBy?: string;
  /** Why the cluster cannot be seen, while it cannot. */
  outOfReach?: string;
  /** Set while the run cleans up. */
  ending?: { state: EndState; message: string; at: number; keepCordoned?: boolean };
  accepted: Finding[];
  unaccepted: Finding[];
  /** The node whose remaining pods paused the run. Resuming leaves them there. */
  leftOn?: string;
  forecast?: {
    pods: Map<string, PreviewPod>;
    workloads: Map<string, Forecast["workloads"][number]>;
    /** By workload UID, the fewest Ready replicas that any of its previews had. */
    lowest: Map<string, number>;
  };
  nodes: Map<string, NodeProgress>;
  batches: NodeProgress[][];
  /** The UIDs of the nodes that take no deleted node's place. */
  established?: Set<string>;
  /** Prometheus has been asked for this run. */
  hasAlarms?: boolean;
  lastNodeEndedAt?: number;
  /** When it last stopped work to wait its turn, unless its nodes have been chosen since. */
  waitsSince?: number;
  pods: Map<string, PodProgress>;
  /** The pods that are being followed. A decision looks only at these, however large the run is. */
  open: Set<PodProgress>;
  /** By workload UID: the pods that its progress does not count yet. */
  untracked: Map<string, Set<PodProgress>>;
  surging: Set<PodProgress>;
  workloads: Map<string, WorkloadProgress>;
  /** The workloads that were forecast to lose a replica though the run takes no pod of theirs. */
  bystanders: Map<string, WorkloadRef>;
  attempts: Map<string, Attempt>;
  decisions: RecordedEvent[];
  /** When it did not watch the cluster. */
  gaps: { from: number; to?: number }[];
  lastEventAt: number;
  createdAt: number;
  startedAt?: number;
  /** Time limits count from here at the earliest, so that a pause does not use them up. */
  activeSince: number;
  recoveredAt?: number;
  endedAt?: number;
}

type Action = Exclude<Step["action"], "delete">;

/** Each decision looks up every waiting pod's eviction, so that builds no string. All others hold a space, which no UID does. */
const keyOfAttempt = (action: Action, subject: string): string =>
  action === "evict" ? subject : `${action} ${subject}`;

/** Steps with one subject follow each other; they are never in flight together. */
export const subjectOf = (step: Step): string =>
  keyOfAttempt(step.action === "delete" ? "evict" : step.action, "node" in step ? step.node : step.pod.uid);

export const attemptAt = (run: Run, action: Action, subject: string): Attempt | undefined =>
  run.attempts.get(keyOfAttempt(action, subject));

export const forgetAttempt = (run: Run, action: Action, subject: string): boolean =>
  run.attempts.delete(keyOfAttempt(action, subject));

/** From the moment that its eviction is sent, a pod does not count as Ready. */
export const isTaken = (pod: PodProgress): boolean => pod.maybeEvicted || pod.evictedAt !== undefined;

export const isLeftAlone = (pod: PodProgress): boolean => pod.wayOut === "skip" || (pod.unplanned && !pod.wayOut);

/** The run lets it finish, and nobody has said otherwise. */
export const isWaitedFor = (pod: PodProgress): boolean => pod.work !== undefined && !pod.wayOut;

/** Whether the run waits for its workload to recover: not for a latecomer or a Job's pod, unless a person has it evicted. */
export const isAnsweredFor = (pod: PodProgress): boolean => !(pod.unplanned || pod.work) || pod.wayOut === "evict";

/** Its node cannot be called empty yet. */
export const isAwaited = (pod: PodProgress): boolean =>
  pod.goneAt === undefined && !pod.notAwaited && !isLeftAlone(pod);

/** The run has given its node up, so the pod stays. */
export const isGivenUp = (node: NodeProgress | undefined): boolean =>
  node?.phase === "skipped" || node?.phase === "failed";

/** The keys of the pods that are still on a node though its drain has left them alone or is over. */
export function remainingOn(run: Run, node: NodeProgress): string[] {
  const pods = [...(node.pods?.filter((pod) => isGivenUp(node) || isLeftAlone(pod)) ?? []), ...(node.remaining ?? [])];
  return [...new Set(pods.filter(({ uid }) => run.pods.get(uid)?.goneAt === undefined).map(({ key }) => key))];
}

export const isUnattended = ({ phase, phaseAt, unattendedAt = 0, execBegun }: NodeProgress): boolean =>
  phase === "maintenance" && unattendedAt >= (execBegun?.at ?? phaseAt);

/** Not one that a person has given up on by asking for a retry. */
export const isCurrentAttempt = ({ execBegun }: NodeProgress, attempt: string | undefined): boolean =>
  attempt === undefined || attempt === execBegun?.attempt;

export const isDetaching = (pod: PodProgress): boolean =>
  pod.goneAt !== undefined && pod.volumes.length > 0 && pod.detachedAt === undefined;

export const workloadsOf = (run: Run, node: NodeProgress): Set<WorkloadProgress> =>
  new Set(node.pods?.flatMap((pod) => (pod.tracked ? (run.workloads.get(pod.workload.uid) ?? []) : [])));

/** It has been handed over, and has not passed its gates since. */
export const isUnverified = (node: NodeProgress): boolean => node.handedOverAt !== undefined && !node.verified;

/** Cancelling leaves it cordoned, unless the person says otherwise. */
export const isUnfit = (node: NodeProgress): boolean =>
  isUnverified(node) &&
  (node.execBegun !== undefined ||
    (node.job !== undefined && !hasDoneItsWork(node.job)) ||
    ["failed", "skipped"].includes(node.phase) ||
    [...node.gates.values()].some(holdsUp));

/** A skipped node is left out: from then on only its Ready condition says whether it is there. */
export const isAway = (node: NodeProgress): boolean => isUnverified(node) && node.phase !== "skipped";

export const hasRestarted = ({ before, after, successor }: NodeProgress): boolean =>
  successor !== undefined ||
  (before?.versions !== undefined && after !== undefined && before.versions.bootId !== after.bootId);

export const isOver = ({ phase }: NodeProgress): boolean =>
  phase === "done" || phase === "skipped" || phase === "failed";

/** An unfinished run still has to do with it, so no other run may start on it. */
export const isClaimed = (node: NodeProgress): boolean => node.held || !isOver(node);

/** The nodes that the run is concerned with now: all of a drain's, and the first unfinished batch of a roll's. */
export const currentBatch = ({ plan, batches }: Run): NodeProgress[] =>
  (plan.options.roll ? batches.find((batch) => !batch.every(isOver)) : batches[0]) ?? [];

export const nodesIn = (run: Run, phase: NodePhase): NodeProgress[] =>
  currentBatch(run).filter((node) => node.phase === phase);
