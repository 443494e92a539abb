import type { Node, Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import type { Rejection } from "./rejection";

/** A node with the pods on it. */
export interface Site {
  node: Node;
  residents: readonly Pod[];
  /** These are not its real residents: preemption asks with fewer, a nomination with more. */
  supposed: boolean;
}

export type Check = (site: Site) => Rejection | undefined;

/** Does the work that is the same for every node. Without a check, the filter has nothing to say about this pod. */
export type Filter = (pod: Pod, state: ClusterState) => Check | undefined;

/** Gives each feasible node 0 to 100, or nothing where it has no preference. */
export type Score = (pod: Pod, sites: readonly Site[], state: ClusterState) => number[] | undefined;

export const sum = (amounts: readonly number[]): number => amounts.reduce((total, amount) => total + amount, 0);

/** Scales scores so that the highest is 100. */
export function normalized(scores: readonly number[]): number[] {
  const highest = Math.max(...scores);
  return scores.map((score) => (highest === 0 ? 0 : Math.floor((100 * score) / highest)));
}
