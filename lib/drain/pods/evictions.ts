import type { Step } from "@/lib/api/steps";
import { judgeEviction, type EvictionVerdict } from "@/lib/cluster/budgets";
import type { Budget } from "@/lib/cluster/objects";
import { operatorOf } from "@/lib/cluster/operators/list";
import { ownerOf } from "@/lib/cluster/owners/list";
import { isTerminating, livePod, selecting } from "@/lib/cluster/pods";
import { builtInKind } from "@/lib/cluster/workloads";
import { graceMs, hasDeadline, isHurried } from "../deadline";
import type { RunEvent } from "../events";
import { maySend, refusalOf, type PolicyInput } from "../policy-input";
import { attemptAt, isTaken, isWaitedFor, type PodProgress } from "../run";
import { isSurgeBeingPlaced, needsRestoring, startSurge } from "../surge/surging";
import { besideWait } from "./beside";
import { candidatesOf, type Candidate, type Replicas } from "./candidates";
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
  for (const [{ pod }] of all) if (isWaitedFor(pod)) keptBack.set(pod.uid, workWait(input, pod));
  const candidates = inTurn(
    input,
    all.filter(([{ pod }]) => !isWaitedFor(pod)),
    keptBack,
  );
  const ordinary = candidates.filter(([{ pod }]) => !isBypassed(pod) && pod.evictedAt === undefined);
  const bypasses = candidates.filter(([{ pod }]) => isBypassed(pod)).flatMap(([{ pod }]) => bypass(input, pod));
  if (bypasses.length > 0 || isSurgeBeingPlaced(input)) return { requests: bypasses, keptBack };
  for (const [{ pod, live }] of ordinary) {
    const surge = !isHurried(input, live) && startSurge(input, pod, live);
    if (surge) return { requests: [surge], keptBack };
  }
  const unsurged = ordinary.filter(([{ pod }]) => !pod.surge || (pod.surge.abandoned && !needsRestoring(input, pod)));
  return { requests: evict(input, unsurged, keptBack), keptBack };
}

/** Keeps back the pods that others need in order to be recreated, and Sluice's own. */
function inTurn(input: PolicyInput, candidates: Replicas[], keptBack: Map<string, TimedWait>): Replicas[] {
  const { run } = input;
  const late = new Map<PodProgress, Turn>();
  for (const replicas of candidates) {
    const [{ pod, live }] = replicas;
    const turn = pod.evictedAt === undefined ? turnOf(input, live) : undefined;
    if (turn?.rank) for (const replica of replicas) late.set(replica.pod, turn);
  }
  if (late.size === 0) return candidates;
  let current = Infinity;
  for (const pod of run.open) if (isOnItsWay(input, pod)) current = Math.min(current, late.get(pod)?.rank ?? 0);
  const goesNow = ({ pod, live }: Candidate): boolean => {
    const turn = pod.key !== run.plan.ownPod && isHurried(input, live) ? undefined : late.get(pod);
    if (!turn || turn.rank <= current || pod.wayOut || pod.surge || attemptAt(run, "evict", pod.uid)) return true;
    keptBack.set(pod.uid, patient(`It goes last, because ${turn.because}.`));
    return false;
  };
  return candidates.map((replicas) => replicas.filter(goesNow)).filter((rest): rest is Replicas => rest.length > 0);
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
  { pod: { workload }, live }: Candidate,
  { refusal, budgets }: EvictionVerdict & { allowed: false },
): Budget | undefined {
  const isPlain = builtInKind(workload) && !ownerOf(workload).keepsNames && !operatorOf(live);
  return refusal.cause === "budget" && isPlain && isReturning(input, workload.uid) ? budgets[0] : undefined;
}

function evict(input: PolicyInput, candidates: Replicas[], keptBack: Map<string, TimedWait>): RunEvent[] {
  const { state, run } = input;
  if (candidates.length === 0) return [];
  const spent = unseenSpending(input);
  const chosen = new Map<string, Chosen>();
  const [likely, signals]: [RunEvent[], RunEvent[]] = [[], []];
  const slowness = ({ live }: Candidate): number => (hasDeadline(run) ? graceMs(run, live) : 0);
  // Pods that serve nothing go first: they cost nothing, and may be what holds the others.
  const inOrder = candidates.toSorted(
    ([a], [b]) => Number(a.live.ready) - Number(b.live.ready) || slowness(b) - slowness(a),
  );
  for (const replicas of inOrder) {
    const [first] = replicas;
    if (isTaken(first.pod) && !attemptAt(run, "evict", first.pod.uid)?.answer) continue;
    const siblings = chosen.get(first.pod.workload.uid) ?? new Chosen();
    const ruling = run.plan.options.disableEviction ? ({ allowed: true } as const) : judgeEviction(state, first.live);
    const budget = "spends" in ruling ? ruling.spends : undefined;
    const basis = `${budget?.resourceVersion ?? ""} ${ruling.allowed}`;
    const awaited = ruling.allowed ? undefined : awaitedBudget(input, first, ruling);
    const waitOf = ({ pod, live }: Candidate): TimedWait | undefined => {
      const paced = isHurried(input, live)
        ? undefined
        : (besideWait(input, pod, live) ?? paceWait(input, pod, live, siblings));
      const isSpent = budget && (spent.get(budget) ?? 0) >= (budget.status?.allowed ?? 1);
      const holder = isSpent ? budget : awaited;
      return paced ?? (holder && patient(`It waits its turn under budget ${holder.name}.`, input.now));
    };
    // The answer holds for the next replica too, until one is let go.
    let wait = waitOf(first);
    for (const { pod, live } of replicas) {
      if (wait) {
        keptBack.set(pod.uid, wait);
        continue;
      }
      const attempt = attemptAt(run, "evict", pod.uid);
      const budgetHasChanged = ruling.allowed && refusalOf(attempt)?.cause === "budget" && basis !== attempt?.basis;
      if (!budgetHasChanged && !maySend(input, attempt)) continue;
      if (budget) spent.set(budget, (spent.get(budget) ?? 0) + 1);
      chosen.set(pod.workload.uid, siblings.add(input, pod, live));
      // One that the budget will refuse is sent too: some operators take it as their signal to move the pod.
      (ruling.allowed ? likely : signals).push({ type: "requested", step: removal(input, pod), basis });
      if (pod !== replicas.at(-1)?.pod) wait = waitOf(first);
    }
  }
  return [...likely, ...signals];
}
