import type { Subject } from "@/lib/kube/reviews";
import type { Login } from "@/lib/runs/sign-outs";
import type { Sluice } from "./sluice";

export type Caller =
  /** Holds the token or the terminal, and acts with Sluice's own credentials. */
  | { kind: "owner" }
  /** May do through Sluice only what the cluster would let them do themselves. */
  | { kind: "person"; subject: Subject; login?: Login };

/** Who asks, about which cluster. */
export interface Scope {
  sluice: Sluice;
  caller: Caller;
  context?: string;
  /** The UID that the caller expects that cluster to have. */
  cluster?: string;
}

export const subjectOf = (caller: Caller): Subject | undefined =>
  caller.kind === "person" ? caller.subject : undefined;
