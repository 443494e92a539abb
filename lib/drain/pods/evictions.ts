import { groupBy } from "@/lib/api/group";
import type { Step } from "@/lib/api/steps";
import { judgeEviction, type EvictionVerdict } from "@/lib/cluster/budgets";
import type { Budget } from "@/lib/cluster/objects";
import { operatorOf } from "@/lib/cluster/operators/list";
import { ownerOf } from "@/lib/cluster/owners/list";
import { isTerminating, livePod, selecting } from "@/lib/cluster/pods";
import { builtInKind } from "@/lib/cluster/workloads";
import { graceMs, hasDeadline, isHurried } from "../deadline";
import type { RunEvent } from "../events";
import { maySend, perDecision, refusalOf, type PolicyInput } from "../policy-input";
import { attemptAt, isTaken, isWaitedFor, type PodProgress, type Run } from "../run";
import { isSurgeBeingPlaced, needsRestoring, startSurge } from "../surge/surging";
import { besideWait } from "./beside";
import { candidatesOf, type Candidate, type Subject } from "./candidates";
import { isOnItsWay, turnOf, type Turn } from "./order";
import { Chosen, paceWait, type TimedWait } from "./pace";
import { isReturning } from "./waits";
import { workWait } from "./work";

export interface Evictions {
  requests: RunEvent[];
  /** By pod UID. */
  keptBack: Map<string, TimedWait>;
}

const patient = (message: string, since?: number): TimedWait => ({ message, stuck: false, waysOut: [], since });

/** Which pods of the draining nodes to ask for now, and why the run keeps the others back. */
export function chooseEvictions(input: PolicyInput): Evictions {
  const keptBack = new Map<string, TimedWait>();
  const all = candidatesOf(input);
  const [ordinary, bypasses]: [Candidate[], RunEvent[]] = [[], []];
  const turnWait = turnWaits(input, all);
  for (const candidate of all) {
    const { pod } = candidate;
    const wait = isWaitedFor(pod) ? workWait(input, pod) : turnWait?.(candidate);
    if (wait) keptBack.set(pod.uid, wait);
    else if (isBypassed(pod)) bypasses.push(...bypass(input, pod));
    else if (pod.evictedAt === undefined) ordinary.push(candidate);
  }
  if (bypasses.length > 0 || isSurgeBeingPlaced(input)) return { requests: bypasses, keptBack };
  for (const [{ pod, live }] of input.run.plan.options.surge ? groupBy(ordinary, ({ model }) => model).values() : []) {
    const surge = !isHurried(input, live) && startSurge(input, pod, live);
    if (surge) return { requests: [surge], keptBack };
  }
  const unsurged = ordinary.filter(({ pod }) => !pod.surge || (pod.surge.abandoned && !needsRestoring(input, pod)));
  return { requests: evict(input, unsurged, keptBack), keptBack };
}

/** Keeps back the pods that others need in order to be recreated, and Sluice's own. */
function turnWaits(
  input: PolicyInput,
  all: Candidate[],
): ((candidate: Candidate) => TimedWait | undefined) | undefined {
  const { run } = input;
  const late = new Map<PodProgress, Turn>();
  for (const { pod, live, model } of all) {
    if (pod.evictedAt !== undefined || isWaitedFor(pod)) continue;
    const turn = pod === model.pod ? turnOf(input, live) : late.get(model.pod);
    if (turn?.rank) late.set(pod, turn);
  }
  if (late.size === 0) return undefined;
  let current = Infinity;
  for (const pod of run.open) if (isOnItsWay(input, pod)) current = Math.min(current, late.get(pod)?.rank ?? 0);
  return ({ pod, live }) => {
    const turn = pod.key !== run.plan.ownPod && isHurried(input, live) ? undefined : late.get(pod);
    const goesNow = !turn || turn.rank <= current || pod.wayOut || pod.surge || attemptAt(run, "evict", pod.uid);
    return goesNow ? undefined : patient(`It goes last, because ${turn.because}.`);
  };
}

const isBypassed = ({ wayOut }: PodProgress): boolean => wayOut === "delete" || wayOut === "force-delete";

function removal({ run }: PolicyInput, pod: PodProgress): Extract<Step, { action: "evict" | "delete" }> {
  const { disableEviction, gracePeriodSeconds = -1 } = run.plan.options;
  const grace = pod.wayOut === "force-delete" ? 0 : gracePeriodSeconds;
  return {
    action: disableEviction || isBypassed(pod) ? "delete" : "evict",
    pod: { key: pod.key, uid: pod.uid },
    gracePeriodSeconds: grace < 0 ? undefined : grace,
    repeat: attemptAt(run, "evict", pod.uid) !== undefined,
  };
}

/** The deletion that a person asked for: at once, and again only if it is refused. */
function bypass(input: PolicyInput, pod: PodProgress): RunEvent[] {
  const attempt = attemptAt(input.run, "evict", pod.uid);
  const asked = attempt?.basis === pod.wayOut;
  const due = asked ? refusalOf(attempt) && maySend(input, attempt) : !attempt || attempt.answer;
  return due ? [{ type: "requested", step: removal(input, pod), basis: pod.wayOut }] : [];
}

/** Evictions that have been sent but that each budget's cached status may not count yet. */
function unseenSpending({ state, run }: PolicyInput): Map<Budget, number> {
  const spent = new Map<Budget, number>();
  for (const pod of run.open) {
    const inFlight = pod.maybeEvicted && !attemptAt(run, "evict", pod.uid)?.answer;
    const live = (inFlight || pod.evictedAt !== undefined) && livePod(state, pod);
    if (!live || isTerminating(live)) continue;
    for (const budget of selecting(state, "PodDisruptionBudget", live)) spent.set(budget, (spent.get(budget) ?? 0) + 1);
  }
  return spent;
}

/**
 * The budget that refuses only until a replacement that the run has set off is Ready. Asking meanwhile would tell no
 * operator anything, where a built-in controller has the replicas.
 */
function awaitedBudget(
  input: PolicyInput,
  { pod: { workload }, live }: Subject,
  { refusal, budgets }: EvictionVerdict & { allowed: false },
): Budget | undefined {
  const isPlain = builtInKind(workload) && !ownerOf(workload).keepsNames && !operatorOf(live);
  return refusal.cause === "budget" && isPlain && isReturning(input, workload.uid) ? budgets[0] : undefined;
}

/** What the API server would answer. */
const rulingOn = perDecision((input, model: Subject) => {
  const { state, run } = input;
  const ruling = run.plan.options.disableEviction ? ({ allowed: true } as const) : judgeEviction(state, model.live);
  const budget = "spends" in ruling ? ruling.spends : undefined;
  const awaited = ruling.allowed ? undefined : awaitedBudget(input, model, ruling);
  return { allowed: ruling.allowed, budget, awaited, basis: `${budget?.resourceVersion ?? ""} ${ruling.allowed}` };
});

function evict(input: PolicyInput, candidates: Candidate[], keptBack: Map<string, TimedWait>): RunEvent[] {
  const { run } = input;
  if (candidates.length === 0) return [];
  const spent = unseenSpending(input);
  const chosen = new Map<string, Chosen>();
  const siblingsOf = ({ workload }: PodProgress): Chosen => chosen.get(workload.uid) ?? new Chosen();
  // A model's wait holds for the whole decision. That it may go holds only until some pod is let go.
  const [waiting, free] = [new Map<Subject, TimedWait>(), new Set<Subject>()];

  function waitOf(model: Subject): TimedWait | undefined {
    const known = waiting.get(model);
    if (known || free.has(model)) return known;
    const { pod, live } = model;
    const { budget, awaited } = rulingOn(input, model);
    const paced = isHurried(input, live)
      ? undefined
      : (besideWait(input, pod, live) ?? paceWait(input, pod, live, siblingsOf(pod)));
    const holder = budget && (spent.get(budget) ?? 0) >= (budget.status?.allowed ?? 1) ? budget : awaited;
    const wait = paced ?? (holder && patient(`It waits its turn under budget ${holder.name}.`, input.now));
    if (wait) waiting.set(model, wait);
    else free.add(model);
    return wait;
  }

  const [likely, signals]: [RunEvent[], RunEvent[]] = [[], []];
  for (const { pod, live, model } of inOrder(run, candidates)) {
    if (isTaken(pod) && !attemptAt(run, "evict", pod.uid)?.answer) continue;
    const wait = waitOf(model);
    if (wait) {
      keptBack.set(pod.uid, wait);
      continue;
    }
    const { allowed, budget, basis } = rulingOn(input, model);
    const attempt = attemptAt(run, "evict", pod.uid);
    const budgetHasChanged = allowed && refusalOf(attempt)?.cause === "budget" && basis !== attempt?.basis;
    if (!budgetHasChanged && !maySend(input, attempt)) continue;

    if (budget) spent.set(budget, (spent.get(budget) ?? 0) + 1);
    chosen.set(pod.workload.uid, siblingsOf(pod).add(input, pod, live));
    free.clear();
    // One that the budget will refuse is sent too: some operators take it as their signal to move the pod.
    (allowed ? likely : signals).push({ type: "requested", step: removal(input, pod), basis });
  }
  return [...likely, ...signals];
}

/** Pods that serve nothing go first: they cost nothing, and may be what holds the others. */
function inOrder(run: Run, candidates: Candidate[]): Candidate[] {
  const slowestFirst = hasDeadline(run)
    ? candidates.toSorted((a, b) => graceMs(run, b.live) - graceMs(run, a.live))
    : candidates;
  return slowestFirst.filter(({ live }) => !live.ready).concat(slowestFirst.filter(({ live }) => live.ready));
}
