import type { Outcome, WorkloadRef } from "@/lib/api/common";
import type { Refusal } from "@/lib/api/steps";
import type { Budget, BudgetStatus, Kind, Pod } from "@/lib/cluster/objects";
import { isActive } from "@/lib/cluster/pods";
import type { Need, Selection } from "@/lib/drain/pods/selection";
import type { Explanation } from "@/lib/scheduler/explain";
import type { Ending, Obstacle, StuckTerminating } from "@/lib/simulation/trace";
import type { Unknown } from "./unknowns";
import type { Reaction } from "@/lib/cluster/operators/operator";

/** What keeps a pod on its node. */
export type Block =
  | { reason: "cordon"; refusal: Refusal }
  | { reason: "refused"; refusal: Refusal }
  /** `status` is the budget's once nothing more can happen. */
  | { reason: "budget"; budget: Budget; status: BudgetStatus }
  | { reason: "budgets-overlap"; budgets: readonly Budget[] }
  | { reason: "pace"; message: string }
  | StuckTerminating;

export type Hindrance = Obstacle | { reason: "no-node"; explanation: Explanation };

/** What the simulation did with a pod. */
export type Fate =
  | { outcome: "stays"; why: NonNullable<Selection["stays"]> }
  | { outcome: "blocked"; why: Block }
  /** Without a reason, the pod had finished or was on its way out already. */
  | { outcome: "gone"; why?: Ending }
  | { outcome: "pending"; why: Hindrance }
  | { outcome: "moves" | "returns"; node: string };

/** One pod on one of the nodes, and what becomes of it while that node is away. */
export interface Move<F extends Fate = Fate> {
  pod: Pod;
  node: string;
  workload: WorkloadRef;
  fate: F;
  /** Options that it needs and that were not given. The fate is the one that it would meet with them. */
  lacks: Need[];
  unknowns: Unknown[];
  /** The kinds that are not known, and that could change what becomes of it. */
  gaps: Kind[];
  /** How long its workload's pods take to be Ready. */
  startMs: number;
  /** It is stopped, though it may never be confirmed gone. */
  taken: boolean;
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
export interface Bystander {
  pod: Pod;
  workload: WorkloadRef;
  by: Pod;
}

export function outcomeOf({ fate, lacks, unknowns }: Move): Outcome {
  if (lacks.length > 0) return "blocked";
  return unknowns.length > 0 && !isSurelyBlocked({ fate, unknowns }) ? "unknown" : fate.outcome;
}

/** An operator whose objects cannot be read may well lift its own budget or refusal. */
export function isSurelyBlocked({ fate, unknowns }: Pick<Move, "fate" | "unknowns">): boolean {
  if (fate.outcome !== "blocked") return false;
  const { why } = fate;
  const mayLift = why.reason === "budget" || (why.reason === "refused" && why.refusal.cause === "admission");
  return !mayLift || !unknowns.some((missing) => "operator" in missing);
}

export const withFate = <O extends Fate["outcome"]>(
  moves: readonly Move[],
  outcome: O,
): Move<Fate & { outcome: O }>[] =>
  moves.filter((move): move is Move<Fate & { outcome: O }> => move.fate.outcome === outcome);

export const blockedBy = <R extends Block["reason"]>(
  moves: readonly Move[],
  reason: R,
): (Move & { block: Extract<Block, { reason: R }> })[] =>
  withFate(moves, "blocked").flatMap((move) =>
    move.fate.why.reason === reason ? [{ ...move, block: move.fate.why as Extract<Block, { reason: R }> }] : [],
  );

/** The pods that the drain stops in the middle of what they are doing. */
export const interrupted = (moves: readonly Move[]): Move[] => moves.filter(({ pod, taken }) => taken && isActive(pod));
