import type { Claim, ClusterObject, Pod } from "../objects";
import type { Labels } from "../selector";
import type { ClusterState } from "../state";
import type { OperatorObject } from "./objects";

/** What an operator does about a pod whose node is cordoned and whose eviction is asked for. */
export type Reaction = { says: string; remedy?: string; command?: readonly string[] } &
  /** It gives the pod's role to another member, and the label that its budget selects goes along. */
  (
    | { step: "switch-over"; to: Pod; label: string }
    /** It takes the pod out from under its budget. */
    | { step: "release" }
    /** It turns the eviction away, and replaces the pod itself: `migrate` starts the new one first, on a node with these labels. */
    | { step: "migrate"; nodeSelector: Labels }
    | { step: "restart" }
    /** It will act once something that is under way has ended. */
    | { step: "wait" }
    /** It does not lift what holds the pod. With `refuse`, its own webhook is what does. */
    | { step: "hold" | "refuse" }
  );

export const movesIt = ({ step }: Reaction): boolean => step !== "wait" && step !== "hold" && step !== "refuse";

/** How long a pod is down, and the cluster once all has settled. */
export interface Absence {
  forGood: boolean;
  after: ClusterState;
}

/** What Sluice knows of one operator. `object` is the resource of the operator's that the pod belongs to. */
export interface Operator<O extends ClusterObject = ClusterObject> {
  name: string;
  reads: readonly OperatorObject["kind"][];
  manages(pod: Pod): boolean;
  objectOf(state: ClusterState, pod: Pod): O | undefined;
  reaction?(state: ClusterState, pod: Pod, object: O): Reaction | undefined;
  /** Why no member should be taken now, by the operator's own word. */
  unhealthy?(state: ClusterState, pod: Pod, object: O): string | undefined;
  /** Why it does no harm that the pod is down, where it does none. */
  spares?(state: ClusterState, pod: Pod, object: O, absence: Absence): string | undefined;
  /** What to do about a replacement that finds no node, where adding one would not help. */
  whilePending?(pod: Pod): string | undefined;
  /** Whether nothing takes the pod's place, and what is lost by that. */
  ending?(object: O | undefined): { loss?: string; remedy?: string } | undefined;
  /** The other pods that it restarts when this one is lost. */
  restartsWith?(state: ClusterState, pod: Pod, object: O): readonly Pod[];
  /** Whether it deletes this claim of the pod's, and gives the replacement an empty one. */
  deletesClaim?(pod: Pod, claim: Claim, object: O): boolean;
  /** Its pods do work that ends. Those of other operators serve, whatever their restart policy. */
  runsWork?: boolean;
  /** The names of the volumes that it fills anew for each pod. */
  scratch?: RegExp;
  /** How its webhook words the refusal with which it takes an eviction over. */
  signal?: RegExp;
}
