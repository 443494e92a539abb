import type { Pod } from "../objects";
import type { ClusterState } from "../state";
import type { OperatorObject } from "./objects";

/** What an operator does about a pod whose node is cordoned and whose eviction is asked for. */
export type Reaction = { says: string; remedy?: string; command?: readonly string[] } &
  /** It gives the pod's role to another member, and the label that its budget selects goes along. */
  (
    | { step: "switch-over"; to: Pod; label: string }
    /** It takes the pod out from under its budget. */
    | { step: "release" }
    /** It turns the eviction away, and replaces the pod itself: `migrate` starts the new one first. */
    | { step: "migrate" | "restart" }
    /** It will act once something that is under way has ended. */
    | { step: "wait" }
    /** It does not lift what holds the pod. With `refuse`, its own webhook is what does. */
    | { step: "hold" | "refuse" }
  );

export const movesIt = ({ step }: Reaction): boolean => step !== "wait" && step !== "hold" && step !== "refuse";

/** What Sluice knows of one operator. `object` is the resource of the operator's that the pod belongs to. */
export interface Operator<O extends OperatorObject = OperatorObject> {
  name: string;
  reads: readonly OperatorObject["kind"][];
  manages(pod: Pod): boolean;
  objectOf(state: ClusterState, pod: Pod): O | undefined;
  reaction(state: ClusterState, pod: Pod, object: O): Reaction | undefined;
  /** Why no member should be taken now, by the operator's own word. */
  unhealthy?(state: ClusterState, pod: Pod, object: O): string | undefined;
  /** Why it does no harm that the pod is down, for a while or `forGood`, where it does none. */
  spares?(state: ClusterState, pod: Pod, object: O, forGood: boolean): string | undefined;
  /** What to do about a replacement that finds no node, where adding one would not help. */
  whilePending?(pod: Pod): string | undefined;
  /** Whether nothing takes the pod's place, and what is lost by that. */
  ending?(object: O | undefined): { loss?: string; remedy?: string } | undefined;
  /** The names of the volumes that it fills anew for each pod. */
  scratch?: RegExp;
  /** How its webhook words the refusal with which it takes an eviction over. */
  signal?: RegExp;
}
