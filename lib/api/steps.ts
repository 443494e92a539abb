import type { Marks } from "./marks";
import type { CordonNote } from "./nodes";

export interface PodRef {
  /** `namespace/name`. */
  key: string;
  uid: string;
}

export interface JobRef {
  namespace: string;
  name: string;
}

/** One request to a cluster, live or simulated. Every one is safe to send twice. */
export type Step =
  /** Cordons, uncordons, claims and releases are all this one patch. A null note removes the annotation. */
  | {
      action: "patch-node";
      node: string;
      resourceVersion: string;
      unschedulable: boolean;
      note: CordonNote | null;
      marks?: Marks;
      /** How the node was before its drain. It goes with the note, and otherwise stays unless this is given. */
      beforeDrain?: string | null;
    }
  /** `delete` bypasses budgets. A repeat first checks that the name still belongs to this UID. */
  | { action: "evict" | "delete"; pod: PodRef; gracePeriodSeconds?: number; repeat: boolean }
  /** A rollout restart, provided that admission would let `pod` be evicted. */
  | { action: "surge"; pod: PodRef; deployment: PodRef; restartedAt: string }
  /** Puts the restart annotation back as it was. */
  | { action: "restore"; pod: PodRef; deployment: PodRef; restartedAt: string | null }
  /** Asks the API server, not the cache, whether the node holds any unfinished pod besides these UIDs. */
  | { action: "confirm-empty"; node: string; staying: string[] }
  /** From the CronJob `from`, if the node is still empty. A repeat first checks that the Job has not come and gone. */
  | {
      action: "create-job";
      node: string;
      from: string;
      job: JobRef;
      run: string;
      bootId?: string;
      staying: string[];
      repeat: boolean;
    }
  | { action: "delete-job"; node: string; job: JobRef };

export type RefusalCause =
  | "budget"
  /** Two or more budgets select the pod. */
  | "budgets-overlap"
  /** A webhook or policy said no, or a fail-closed webhook is down. */
  | "admission"
  /** A webhook with side effects cannot take part in a dry run. */
  | "no-dry-run"
  | "namespace-terminating"
  | "forbidden"
  | "unauthenticated"
  | "throttled"
  /** The object is not as the cache had it. */
  | "conflict"
  | "rejected"
  /** No answer, or a 5xx that says nothing: the request may have been carried out. */
  | "uncertain";

export interface Refusal {
  cause: RefusalCause;
  /** The server's own words. */
  message: string;
  retryAfterSeconds?: number;
}

/** `gone`: the API server said that this very object does not exist. */
export type StepResult = { outcome: "done" } | { outcome: "gone" } | ({ outcome: "refused" } & Refusal);
