import type { Node } from "../objects";

/** Nodes that an autoscaler adds to. */
export interface NodeGroup {
  name: string;
  /** As a sentence names it. */
  autoscaler: string;
  /** False where an autoscaler has only left signs, and which groups it grows is not known. */
  confirmed: boolean;
  members: readonly Node[];
  /** What a new node would be like. A group that is at its limit, is halted or has no node to judge by has none. */
  models: readonly Node[];
  /** How far it may grow, or why it does not, to follow its name. */
  standing: string;
  /** From the request for a node until that is Ready. */
  startMs: number;
}

const UNOBSERVED_JOIN_MS = 30_000;
/** A node that turned Ready later than this had been Ready before. */
const LONGEST_JOIN_MS = 15 * 60_000;

/** A machine's boot leaves no trace in the cluster, so that part is given. The rest is as the members took to be Ready. */
export function startTimeOf(members: readonly Node[], bootMs = 120_000): number {
  const observed = members
    .map(({ conditions, createdAt }) => (conditions.find(({ type }) => type === "Ready")?.since ?? 0) - createdAt)
    .filter((took) => took > 0 && took <= LONGEST_JOIN_MS)
    .sort((a, b) => a - b);
  return bootMs + (observed[Math.floor(observed.length / 2)] ?? UNOBSERVED_JOIN_MS);
}

export function standingBySize(size: number, max: number | undefined): string {
  if (max === undefined) return "has a maximum that is not known";
  return size < max ? `has ${size} of at most ${max} nodes` : `is at its maximum of ${max}`;
}

export const NO_MODEL = "has no node that shows what a new one would be like";
