import type { CreationRefusal } from "@/lib/cluster/creation";
import type { Job, Pod, Webhook } from "@/lib/cluster/objects";
import type { Reaction } from "@/lib/cluster/operators/operator";
import type { QuotaRefusal } from "@/lib/cluster/quotas";
import type { WhyNotStarted } from "@/lib/cluster/starting";
import type { Rejection } from "@/lib/scheduler/rejection";

export type DeletionCause =
  | "evicted"
  | "deleted"
  | "preempted"
  /** By its own controller: a surge, a rollout or a scale-down. */
  | "rolled"
  | "job-failed"
  | "namespace-terminating";

/** What keeps a controller from creating a replacement. It tries again when the obstacle may have gone. */
export type WhyNotCreated =
  | ({ reason: "quota" } & QuotaRefusal)
  /** `waitsFor` is the key of the lower member that is not Ready. */
  | { reason: "ordered-set"; waitsFor: string }
  | { reason: "webhook-down"; webhook: Webhook }
  | ({ reason: "admission" } & CreationRefusal)
  /** Its name is not free while the old pod is there. */
  | { reason: "name-taken" }
  | { reason: "priority-class-missing"; name: string }
  /** The template names a node whose kubelet turns the pod away. Without a rejection, the node does not exist. */
  | { reason: "kubelet"; node: string; rejection?: Rejection };

/** Why no replacement will ever come. */
export type WhyGone =
  /** A bare pod, or one whose owner is missing or being deleted. */
  | { reason: "no-owner" }
  | { reason: "namespace-terminating" }
  | { reason: "job-failed"; job: Job; by: "backoff-limit" | "failure-policy" }
  | { reason: "index-failed"; job: Job }
  /** The controller has all the pods that it wants. */
  | { reason: "not-wanted" };

export type StuckTerminating =
  | { reason: "dead-node"; node: string }
  | { reason: "finalizers"; finalizers: readonly string[] }
  /** Admission refuses the delete with which its kubelet confirms that it has stopped. */
  | { reason: "deletion-refused"; message: string };

/** Something that happened to `pod`. Follow a pod by its UID: a later event about it overrides an earlier one. */
export type PodEvent = { pod: Pod } & (
  | { type: "deleted"; cause: DeletionCause }
  | { type: "gone" }
  /** Its eviction was refused, or let through, by the way of its operator. */
  | { type: "operator-answers"; reaction: Reaction }
  /** It is evicted as a leader, before its operator has moved the role. */
  | { type: "fails-over" }
  | { type: "never-terminates"; why: StuckTerminating }
  /** `replaces` may itself be a replacement, which was preempted or rolled. */
  | { type: "created"; replaces?: Pod }
  | { type: "replacement-withheld"; why: WhyNotCreated }
  | { type: "not-replaced"; why: WhyGone }
  /** In a large cluster `feasible` stops at the size of the sample. A pod whose template names a node has 1. */
  | { type: "placed"; node: string; feasible: number; tied: boolean }
  /** Recorded the first time only. */
  | { type: "unschedulable"; hopeless: boolean }
  | { type: "preempts"; node: string; victims: readonly Pod[]; tied: boolean }
  /** It has a node, and cannot start there while `holder` keeps the claim's volume attached to another. */
  | { type: "awaits-volume"; claim: string; holder: Pod }
  | { type: "ready" }
  | { type: "never-ready"; why: "dead-node" | "template-unready" | WhyNotStarted }
);

export type TraceEvent = PodEvent & { at: number };
