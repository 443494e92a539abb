import type { Outcome, WorkloadRef } from "@/lib/api/common";
import { groups, type Group } from "@/lib/api/group";
import type { Refusal } from "@/lib/api/steps";
import type { Budget, BudgetStatus, Kind, Pod } from "@/lib/cluster/objects";
import type { Reaction } from "@/lib/cluster/operators/operator";
import { isActive } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { workloadOf } from "@/lib/cluster/workloads";
import type { Need, Selection } from "@/lib/drain/pods/selection";
import type { Explanation } from "@/lib/scheduler/explain";
import type { StuckTerminating, WhyGone, WhyNotCreated } from "@/lib/simulation/trace";
import type { Unknown } from "./unknowns";

/** What keeps a pod on its node. */
export type WhyBlocked =
  | { reason: "cordon"; refusal: Refusal }
  | { reason: "refused"; refusal: Refusal }
  /** `status` is the budget's once nothing more can happen. */
  | { reason: "budget"; budget: Budget; status: BudgetStatus }
  | { reason: "budgets-overlap"; budgets: readonly Budget[] }
  | { reason: "pace"; message: string }
  /** The run waits for it to finish, and its controller keeps it running. */
  | { reason: "never-finishes" }
  | StuckTerminating;

export type WhyPending = WhyNotCreated | { reason: "no-node"; explanation: Explanation };

/** What the simulation did with a pod. */
export type Fate =
  | { outcome: "stays"; why: NonNullable<Selection["stays"]> }
  | { outcome: "blocked"; why: WhyBlocked }
  /** Without a reason, the pod had finished or was on its way out already. */
  | { outcome: "gone"; why?: WhyGone }
  | { outcome: "pending"; why: WhyPending }
  | { outcome: "moves" | "returns"; node: string };

/** Why a pod is still on its node at the deadline. */
export interface Lateness {
  evicted: boolean;
  why: string;
}

export interface Subject {
  pod: Pod;
  workload: WorkloadRef;
}

/** One pod on one of the nodes, and what becomes of it while that node is away. */
export interface Move<F extends Fate = Fate> extends Subject {
  node: string;
  fate: F;
  /** The options without which kubectl would not take it, given or not. */
  needs: Need[];
  /** Options that it needs and that were not given. The fate is the one that it would meet with them. */
  lacks: Need[];
  unknowns: Unknown[];
  /** The kinds that are not known, and that could change what becomes of it. */
  gaps: Kind[];
  /** How long its workload's pods take to be Ready. */
  startMs: number;
  /** It is stopped, though it may never be confirmed gone. */
  taken: boolean;
  /** It is left on its node, and stops with it. */
  stopped: boolean;
  /** It is lost with its node at the deadline. Its fate is what follows from that. */
  late?: Lateness;
  /** It stays Terminating for this reason, and the run goes on without it. */
  lingers?: StuckTerminating;
  surged: boolean;
  /** The run lets it finish, and does not take it. */
  waitedFor: boolean;
  /** What its operator does to let it go. */
  operatorSays?: string;
  /** Where its operator stands, if it never leaves. */
  reaction?: Reaction;
  /** The UID of the replacement that lasts. */
  successor?: string;
  /** In a roll: it has a place again once the node is back. */
  untilNodeReturns: boolean;
}

/** A pod outside the drain that is killed to make room for a replacement. */
export interface Bystander extends Subject {
  by: Pod;
}

export const subjectOf = (state: ClusterState, pod: Pod): Subject => ({ pod, workload: workloadOf(state, pod) });

/** One group for each workload and cause. */
export const byWorkload = <T extends { workload: WorkloadRef }>(
  items: Iterable<T>,
  causeOf: (item: T) => string = () => "",
): Group<T>[] => groups(items, (item) => `${item.workload.uid} ${causeOf(item)}`);

export function outcomeOf({ fate, lacks, unknowns }: Move): Outcome {
  if (lacks.length > 0) return "blocked";
  return unknowns.length > 0 && !isSurelyBlocked({ fate, unknowns }) ? "unknown" : fate.outcome;
}

/** A budget or a webhook holds it, which an operator may have set up and may lift. */
export const mayBeLifted = (fate: Fate): boolean =>
  fate.outcome === "blocked" &&
  (fate.why.reason === "budget" || (fate.why.reason === "refused" && fate.why.refusal.cause === "admission"));

/** Not where the operator's objects cannot be read. */
export const isSurelyBlocked = ({ fate, unknowns }: Pick<Move, "fate" | "unknowns">): boolean =>
  fate.outcome === "blocked" && !(mayBeLifted(fate) && unknowns.some((missing) => "operator" in missing));

export const withFate = <M extends Move, O extends Fate["outcome"]>(
  moves: readonly M[],
  outcome: O,
): (M & Move<Fate & { outcome: O }>)[] =>
  moves.filter((move): move is M & Move<Fate & { outcome: O }> => move.fate.outcome === outcome);

/** The pods that the drain stops in the middle of what they are doing. */
export const interrupted = (moves: readonly Move[]): Move[] => moves.filter(({ pod, taken }) => taken && isActive(pod));
