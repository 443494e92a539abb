import { count, listed } from "@/lib/api/common";
import type { Code } from "@/lib/api/finding-codes";

type Headline = (subjects: readonly string[], followsVerdict?: boolean) => string;

/** Names one or two, and counts more. */
const named = (subjects: readonly string[], noun = "workload"): string =>
  subjects.length > 2 ? count(subjects.length, noun) : listed(subjects);

const doing =
  (verb: string, noun?: string): Headline =>
  (subjects) =>
    `${verb} ${named(subjects, noun)}`;

const undergoing =
  (one: string, many: string): Headline =>
  (subjects) =>
    `${named(subjects)} ${subjects.length === 1 ? one : many}`;

const strands = doing("strands");
const unpredictable = doing("cannot predict");
const budgets: Headline = (names, followsVerdict) =>
  `${followsVerdict ? "held" : "blocked"} by ${names.length === 1 ? `budget ${names.join()}` : count(names.length, "budget")}`;

/** Every finding, gravest first, with the few words that sum it up where it can be a risk or a blocker. */
export const CODES = {
  "cordon-refused": doing("cannot cordon", "node"),
  "dead-node": (): string => "node is unreachable",
  "eviction-refused": doing("may not evict"),
  "surge-forbidden": doing("may not surge"),
  "budget-blocks": budgets,
  "budgets-overlap": doing("budgets overlap on"),
  finalizers: doing("finalizers hold"),
  "deletion-refused": doing("may not delete"),
  "uncordon-refused": doing("cannot uncordon", "node"),
  "held-by-pace": doing("no safe way to move"),
  "never-finishes": doing("waits in vain for"),
  "needs-force": (): string => "some pods have no controller",
  "needs-delete-emptydir-data": (): string => "some pods have an emptyDir",
  "powered-off": doing("relies on the power being off at", "node"),
  deadline: doing("has no time for"),
  "stays-down": undergoing("stays down", "stay down"),
  "not-rolled-out": doing("cannot roll out"),
  "cannot-start": doing("cannot start"),
  stranded: strands,
  "not-recreated": strands,
  "needs-new-node": doing("needs a new node for"),
  "pending-until-return": undergoing("is down during maintenance", "are down during maintenance"),
  "control-plane-down": (): string => "stops the control plane",
  "control-plane-unhealthy": (): string => "waits for the control plane",
  "node-unhealthy": doing("may pause at", "node"),
  "version-skew": (): string => "breaks the version skew policy",
  "daemon-outage": doing("leaves no backend for", "Service"),
  "load-balancer-outage": doing("cuts off", "Service"),
  "volume-server-down": doing("hangs the volume of"),
  "webhook-down": doing("stops webhook", "webhook"),
  "own-pod-stranded": (): string => "Sluice cannot resume",
  "left-on-node": doing("stops without evicting"),
  "job-fails": doing("fails Job", "Job"),
  "unmanaged-pod": doing("loses", "pod"),
  "shared-disk": doing("splits the disk of"),
  "fewer-replicas": doing("shrinks"),
  preemption: doing("preempts"),
  "quorum-lost": doing("loses the majority of"),
  outage: undergoing("goes down", "go down"),
  "service-without-endpoints": doing("leaves no endpoint for", "Service"),
  "new-node": doing("waits for a new node for"),
  "data-lost": doing("loses data of"),
  "data-left-behind": doing("leaves behind data of"),
  "job-interrupted": doing("interrupts the work of"),
  returns: undergoing("lands on it again", "land on it again"),
  "do-not-disrupt": doing("disrupts protected", "object"),
  "budget-bypassed": doing("bypasses budget", "budget"),
  "grace-shortened": doing("cuts short the shutdown of"),
  "nothing-selected": (): string => "drains nothing",
  "server-disagrees": doing("server refuses"),
  "custom-scheduler": unpredictable,
  "unknown-controller": unpredictable,
  "device-claim": unpredictable,
  "unmodelled-field": unpredictable,
  "cannot-list": doing("may not list", "kind"),
  "missing-storage": unpredictable,
  "partial-snapshot": (): string => "the snapshot lacks pods",
  "template-differs": doing("ignores the edited template of"),
  "dry-run-inconclusive": () => "admission was not checked",
  unexplained: doing("harms"),
  "waited-for": undefined,
  "operator-moves": undefined,
  "operator-may-lift": undefined,
  "no-readiness-probe": undefined,
  "no-prestop": undefined,
  "own-pod": undefined,
  "control-plane": undefined,
  "new-revision": undefined,
  "not-awaited": undefined,
  surge: undefined,
  "scratch-cleared": undefined,
  "no-harm": undefined,
  "time-limit": undefined,
  "server-warning": undefined,
  "untested-version": undefined,
  "admission-not-asked": undefined,
  "references-not-checked": undefined,
  "not-checked": undefined,
  "not-in-snapshot": undefined,
} satisfies Record<Code, Headline | undefined>;
