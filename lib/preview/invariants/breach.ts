import type { Group } from "@/lib/api/group";
import type { Finding, Size } from "@/lib/api/preview";
import type { Refusal } from "@/lib/api/steps";
import type { NodeDirectory } from "@/lib/cluster/local-data";
import type { Budget, Claim, Node, Pod, Service, Webhook } from "@/lib/cluster/objects";
import type { Controller } from "@/lib/cluster/owners/owner";
import type { EmptyDir, EphemeralVolume } from "@/lib/cluster/pod-spec";
import type { Need } from "@/lib/drain/pods/selection";
import type { IgnoredTemplate } from "../outcomes/ignored-templates";
import type { Impact } from "../outcomes/impacts";
import type { Bystander, Fate, Lateness, Move, Subject, WhyBlocked } from "../outcomes/moves";
import type { NodeNeed } from "../outcomes/node-needs";
import { secondsOf } from "../outcomes/readiness";
import type { ServiceOutage } from "../outcomes/service-outages";
import type { StartFailure } from "../outcomes/start-failures";
import type { Unknown } from "../outcomes/unknowns";

type About = { about: readonly Subject[] };

/** The ways in which what happened can go against an invariant, each with its facts. */
export interface BreachFacts {
  // Every pod that has to leave does.
  blocked: Move & { why: WhyBlocked };
  "lacks-option": Move & { option: Need };
  "may-not-surge": Move;
  "not-cordoned": About & { node: string; refusal: Refusal };
  returns: Move<Fate & { outcome: "returns" }>;
  "left-on-node": Move;
  "misses-deadline": Move & { late: Lateness };
  "may-still-run": Move;
  "stays-down": Move<Fate & { outcome: "pending" }>;
  "nothing-selected": About & { left: number };
  "locked-out": About & { node: string; webhook: Webhook; isAwaited: boolean };
  // Every workload and Service that served keeps serving, and ends with as much as it had.
  short: Impact;
  "no-endpoint": About & ServiceOutage;
  "cannot-start": StartFailure;
  unbalanced: About & { service: Service };
  "fails-over": Move;
  "over-budget": About & { budget: Budget; allowed: number };
  // Nothing that holds data or unfinished work is destroyed, or left where it cannot be reached.
  "volume-deleted": Move & { volume: EmptyDir | EphemeralVolume };
  "claim-deleted": Move & { claim: Claim };
  "left-behind": Move & { directory: NodeDirectory };
  "work-lost": Move;
  unreplaced: Move;
  "killed-early": Move;
  protected: About & { object: Pod | Node };
  // No bystander is harmed, the control plane included.
  preempted: Bystander;
  "volume-hangs": Subject & { outage: ServiceOutage };
  "webhook-down": About & ServiceOutage & { webhooks: Group<Webhook> };
  "control-plane-down": About & { members: string[]; cause: string };
  "control-plane-unhealthy": About & { node: string; problem: string };
  "version-skew": About & { kubelet: string; server: string; problem: string };
  "run-stops": Move;
  // Nothing that the outcome rests on is unknown.
  unknown: Move & { missing: Unknown };
  "needs-node": NodeNeed;
  "needs-repair": About & { node: string; problem: string };
  "disk-may-part": Move & { claim: string };
  "server-disagrees": Move & { refusal: Refusal };
  unanswered: About & { request: "admission" | "creations" | "deletions"; node?: string; refusal: Refusal };
  "partial-snapshot": About & { namespaces: readonly string[] };
  "template-differs": IgnoredTemplate;
  "not-rolled-out": About & { controller: Controller; wanted: number };
}

export type BreachOf<K extends keyof BreachFacts> = { [Kind in K]: { kind: Kind } & BreachFacts[Kind] }[K];
export type Breach = BreachOf<keyof BreachFacts>;

export type Invariant<Facts> = (facts: Facts) => Breach[];

/** Makes a breach of each of these facts. */
export const breaches = <K extends keyof BreachFacts>(kind: K, facts: readonly BreachFacts[K][]): BreachOf<K>[] =>
  facts.map((one) => ({ ...one, kind }));

export const subjectsOf = (breach: Breach): readonly Subject[] => ("about" in breach ? breach.about : [breach]);

const BLOCKERS: readonly Breach["kind"][] = ["blocked", "lacks-option", "may-not-surge", "not-cordoned"];

export const severityOf = (breach: Breach): Finding["severity"] =>
  BLOCKERS.includes(breach.kind) || (breach.kind === "locked-out" && breach.isAwaited) ? "blocker" : "risk";

export function sizeOf(all: readonly Breach[], about: readonly Subject[]): Size {
  const impacts = all.filter((breach) => breach.kind === "short");
  const largest = (of: (impact: Impact) => number): number => Math.max(0, ...impacts.map(of));
  return {
    pods: new Set(about.map(({ pod }) => pod.uid)).size,
    missing: largest(({ wanted, now, after, whileAway }) => Math.max(wanted, now) - Math.min(after, whileAway)),
    outageSeconds: largest(({ outageMs }) => secondsOf(outageMs)),
  };
}
