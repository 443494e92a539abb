import { count } from "@/lib/api/common";

type Headline = (subjects: readonly string[]) => string;

const headline =
  (one: (subject: string) => string, many: (amount: number) => string): Headline =>
  (subjects) =>
    subjects.length === 1 ? one(subjects.join()) : many(subjects.length);

/** `verb name`, or `verb 3 nouns`. */
const doing = (verb: string, noun = "workload"): Headline =>
  headline(
    (name) => `${verb} ${name}`,
    (amount) => `${verb} ${count(amount, noun)}`,
  );

const strands = doing("strands");
const unpredictable = doing("cannot predict");
const budgets = headline(
  (name) => `blocked by budget ${name}`,
  (amount) => `blocked by ${amount} budgets`,
);

/** Every finding, gravest first, with the few words that sum it up where it can be a risk or a blocker. */
export const CODES = {
  "cordon-refused": doing("cannot cordon", "node"),
  "dead-node": (): string => "node is unreachable",
  "eviction-refused": doing("may not evict"),
  "budget-blocks": budgets,
  "budgets-overlap": doing("budgets overlap on"),
  finalizers: doing("finalizers hold"),
  "held-by-pace": doing("no safe way to move"),
  "needs-force": (): string => "needs --force",
  "needs-delete-emptydir-data": (): string => "needs --delete-emptydir-data",
  stranded: strands,
  "not-recreated": strands,
  "needs-new-node": doing("needs a new node for"),
  "pending-until-return": headline(
    (name) => `${name} is down during maintenance`,
    (amount) => `${amount} are down during maintenance`,
  ),
  "webhook-down": doing("stops webhook", "webhook"),
  "own-pod-stranded": (): string => "Sluice cannot resume",
  "job-fails": doing("fails Job", "Job"),
  "unmanaged-pod": doing("loses", "pod"),
  "fewer-replicas": doing("shrinks"),
  preemption: doing("preempts"),
  outage: headline(
    (name) => `${name} goes down`,
    (amount) => `${amount} go down`,
  ),
  "data-lost": doing("loses data of"),
  "job-interrupted": doing("interrupts Job", "Job"),
  returns: headline(
    (name) => `${name} comes back`,
    (amount) => `${amount} come back`,
  ),
  "do-not-disrupt": doing("disrupts protected", "object"),
  "server-disagrees": doing("server refuses"),
  "custom-scheduler": unpredictable,
  "unknown-controller": unpredictable,
  "device-claim": unpredictable,
  "cannot-list": doing("may not list", "kind"),
  "missing-storage": unpredictable,
  "operator-may-lift": undefined,
  "service-without-endpoints": undefined,
  "own-pod": undefined,
  "control-plane": undefined,
  surge: undefined,
  "scratch-cleared": undefined,
  "time-limit": undefined,
  "dry-run-inconclusive": undefined,
  "not-checked": undefined,
  "not-in-snapshot": undefined,
} satisfies Record<string, Headline | undefined>;

export type Code = keyof typeof CODES;
