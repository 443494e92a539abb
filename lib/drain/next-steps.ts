import { hasEnded } from "@/lib/api/runs";
import type { ClusterState } from "@/lib/cluster/state";
import { cleanUp } from "./clean-up";
import { conclude } from "./ending";
import type { RunEvent } from "./events";
import { cordon, uncordonedNodes, watchCordons } from "./nodes/cordons";
import { checkDeferrals, checkTimeout, finishEmptying } from "./nodes/emptying";
import { beginMaintenance, bringBack, noticeReboot } from "./nodes/roll";
import { chooseEvictions } from "./pods/evictions";
import { observe, trackWorkloads } from "./pods/observe";
import { holdsUnforeseenPod, planPods } from "./pods/planning";
import { noteWaits } from "./pods/waits";
import type { PolicyInput } from "./policy-input";
import { currentBatch, type NodeProgress, type Run } from "./run";
import { describeOpening, isBatchAway, opensAt } from "./schedule";
import { tendSurges } from "./surge/surging";

export interface Decision {
  /** To be recorded, in order. The step of each `requested` is then sent. Ask again until there are none. */
  events: RunEvent[];
  /** Nodes that have to be previewed again before the run goes on with them. */
  review: string[];
  /** When to ask again even if nothing changes. */
  wakeAt: number;
}

/** Keeps one decision short. The rest follow before any pod is taken. */
const PLANS_AT_ONCE = 10;

type Rule = (input: PolicyInput) => RunEvent[];

const OBSERVING: Rule[] = [trackWorkloads, observe];
/** In order: the first rule that has something to say decides. */
const ACTING: Rule[] = [
  watchCordons,
  tendSurges,
  cordonNodes,
  planNodes,
  advanceNodes,
  startNodes,
  evictPods,
  conclude,
];

/** The one policy under previews, drains and rehearsals. It looks only at how things stand, never at what it has seen. */
export function nextSteps(state: ClusterState, run: Run, now: number): Decision {
  return decide(state, run, now, rulesOf(run));
}

/** On a stale cache no step is taken, but a node's time still runs out. */
export function whileStale(state: ClusterState, run: Run, now: number): Decision {
  const timeOut: Rule = (input) => draining(input).flatMap((node) => checkTimeout(input, node));
  const fail: Rule = () =>
    !run.plan.options.roll &&
    currentBatch(run).some((node) => node.phase === "failed") &&
    draining({ run }).length === 0
      ? [
          {
            type: "ended",
            state: "failed",
            message:
              "The cluster was out of reach when the time ran out. Its nodes are as they were left, claims included.",
          },
        ]
      : [];
  return { ...decide(state, run, now, run.state === "running" ? [timeOut, fail] : []), review: [] };
}

function rulesOf(run: Run): Rule[] {
  const { ending, state } = run;
  if (hasEnded(state)) return [];
  if (ending) return [...OBSERVING, (input) => cleanUp(input, ending)];
  return state === "running" ? [...OBSERVING, ...ACTING] : [...OBSERVING, tendSurges];
}

function decide(state: ClusterState, run: Run, now: number, rules: Rule[]): Decision {
  let wakeAt = Infinity;
  const reached = (time: number): boolean => {
    if (time > now) wakeAt = Math.min(wakeAt, time);
    return time <= now;
  };
  const input: PolicyInput = { state, run, now, reached, known: new Map() };
  for (const rule of rules) {
    const events = rule(input);
    if (events.length > 0) return { events, review: [], wakeAt };
  }
  const review = rules.includes(conclude) ? toReview(input).map((node) => node.name) : [];
  return { events: [], review, wakeAt };
}

const draining = ({ run }: Pick<PolicyInput, "run">): NodeProgress[] =>
  currentBatch(run).filter((node) => node.phase === "draining");

/** The nodes that begin next, unless the window is closed. A roll's begin with their cordon. */
const waiting = ({ run }: PolicyInput): NodeProgress[] => currentBatch(run).filter((node) => node.phase === "waiting");

const isOpen = (input: PolicyInput): boolean =>
  isBatchAway(input.run) || input.reached(opensAt(input.run.plan.schedule, input.now));

/** A preview covers the whole batch, since its nodes share the room that is left. */
function toReview(input: PolicyInput): NodeProgress[] {
  const unplanned = waiting(input).filter((node) => !node.pods);
  if (!input.run.forecast || unplanned.length === 0 || !isOpen(input)) return [];
  const due = unplanned.some(
    (node) => !node.reviewed || (node.held && !node.reviewedHeld && holdsUnforeseenPod(input, node)),
  );
  return due ? unplanned : [];
}

function cordonNodes(input: PolicyInput): RunEvent[] {
  const nodes = uncordonedNodes(input);
  const mayBegin = nodes.length > 0 && isOpen(input) && toReview(input).length === 0;
  return nodes.filter((node) => mayBegin || node.pods).flatMap((node) => cordon(input, node));
}

/** No pod is chosen or taken until every node of the batch is cordoned, or a replacement could land on one. */
function planNodes(input: PolicyInput): RunEvent[] {
  const unplanned = waiting(input).filter((node) => node.held && !node.pods);
  if (unplanned.length === 0 || uncordonedNodes(input).length > 0 || toReview(input).length > 0) return [];
  return unplanned.slice(0, PLANS_AT_ONCE).map((node) => planPods(input, node));
}

function startNodes(input: PolicyInput): RunEvent[] {
  const { run, now } = input;
  const next = waiting(input);
  if (next.length === 0) return [];
  if (!isOpen(input)) {
    const message = describeOpening(opensAt(run.plan.schedule, now));
    return draining(input).length > 0 ? [] : [{ type: "queued", message }];
  }
  if (uncordonedNodes(input).length > 0) return [];
  return next
    .filter((node) => node.pods)
    .slice(0, run.plan.options.parallel - draining(input).length)
    .map((node) => ({ type: "node-phase", node: node.name, phase: "draining" }));
}

function advanceNodes(input: PolicyInput): RunEvent[] {
  return currentBatch(input.run).flatMap((node): RunEvent[] => {
    if (node.phase === "maintenance") return noticeReboot(input, node);
    if (node.phase === "returning") return bringBack(input, node);
    if (node.phase !== "draining" || !node.held) return [];
    const emptying = finishEmptying(input, node);
    if (emptying.length > 0) return emptying;
    if (node.emptyAt === undefined) return checkTimeout(input, node);
    return input.run.plan.options.roll
      ? beginMaintenance(input, node)
      : [{ type: "node-phase", node: node.name, phase: "done" }];
  });
}

function evictPods(input: PolicyInput): RunEvent[] {
  if (uncordonedNodes(input).length > 0) return [];
  const { requests, deferrals } = chooseEvictions(input);
  if (requests.length > 0) return requests;
  const waits = noteWaits(input, deferrals);
  return waits.length > 0 ? waits : draining(input).flatMap((node) => checkDeferrals(input, node, deferrals));
}
