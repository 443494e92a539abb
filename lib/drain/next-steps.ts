import { hasEnded } from "@/lib/api/runs";
import type { ClusterState } from "@/lib/cluster/state";
import { cleanUp } from "./clean-up";
import { cordon, uncordonedNodes, watchCordons } from "./cordons";
import { checkHolds, checkTimeout, finishEmptying } from "./emptying";
import { conclude } from "./ending";
import type { Happening } from "./events";
import { chooseEvictions } from "./evictions";
import type { Moment } from "./moment";
import { observe, trackWorkloads } from "./observe";
import { holdsUnforeseenPod, planPods } from "./planning";
import { beginMaintenance, bringBack, noticeReboot } from "./roll";
import { currentBatch, type NodeProgress, type Run } from "./run";
import { describeOpening, isBatchAway, opensAt } from "./schedule";
import { tendSurges } from "./surging";
import { noteWaits } from "./waits";

export interface Decision {
  /** To be recorded, in order. The step of each `requested` is then sent. Ask again until there are none. */
  events: Happening[];
  /** Nodes that have to be previewed again before the run goes on with them. */
  review: string[];
  /** When to ask again even if nothing changes. */
  wakeAt: number;
}

/** Keeps one decision short. The rest follow before any pod is taken. */
const PLANS_AT_ONCE = 10;

type Stage = (moment: Moment) => Happening[];

const OBSERVING: Stage[] = [trackWorkloads, observe];
/** In order: the first stage that has something to say decides. */
const ACTING: Stage[] = [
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
  return decide(state, run, now, stagesOf(run));
}

/** On a stale cache no step is taken, but a node's time still runs out. */
export function whileStale(state: ClusterState, run: Run, now: number): Decision {
  const timeOut: Stage = (moment) => draining(moment).flatMap((node) => checkTimeout(moment, node));
  const fail: Stage = () =>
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

function stagesOf(run: Run): Stage[] {
  const { ending, state } = run;
  if (hasEnded(state)) return [];
  if (ending) return [...OBSERVING, (moment) => cleanUp(moment, ending)];
  return state === "running" ? [...OBSERVING, ...ACTING] : [...OBSERVING, tendSurges];
}

function decide(state: ClusterState, run: Run, now: number, stages: Stage[]): Decision {
  let wakeAt = Infinity;
  const reached = (time: number): boolean => {
    if (time > now) wakeAt = Math.min(wakeAt, time);
    return time <= now;
  };
  const moment: Moment = { state, run, now, reached, known: new Map() };
  for (const stage of stages) {
    const events = stage(moment);
    if (events.length > 0) return { events, review: [], wakeAt };
  }
  const review = stages.includes(conclude) ? toReview(moment).map((node) => node.name) : [];
  return { events: [], review, wakeAt };
}

const draining = ({ run }: Pick<Moment, "run">): NodeProgress[] =>
  currentBatch(run).filter((node) => node.phase === "draining");

/** The nodes that begin next, unless the window is closed. A roll's begin with their cordon. */
const waiting = ({ run }: Moment): NodeProgress[] => currentBatch(run).filter((node) => node.phase === "waiting");

const isOpen = (moment: Moment): boolean =>
  isBatchAway(moment.run) || moment.reached(opensAt(moment.run.plan.schedule, moment.now));

/** A preview covers the whole batch, since its nodes share the room that is left. */
function toReview(moment: Moment): NodeProgress[] {
  const unplanned = waiting(moment).filter((node) => !node.pods);
  if (!moment.run.forecast || unplanned.length === 0 || !isOpen(moment)) return [];
  const due = unplanned.some(
    (node) => !node.reviewed || (node.held && !node.reviewedHeld && holdsUnforeseenPod(moment, node)),
  );
  return due ? unplanned : [];
}

function cordonNodes(moment: Moment): Happening[] {
  const nodes = uncordonedNodes(moment);
  const mayBegin = nodes.length > 0 && isOpen(moment) && toReview(moment).length === 0;
  return nodes.filter((node) => mayBegin || node.pods).flatMap((node) => cordon(moment, node));
}

/** No pod is chosen or taken until every node of the batch is cordoned, or a replacement could land on one. */
function planNodes(moment: Moment): Happening[] {
  const unplanned = waiting(moment).filter((node) => node.held && !node.pods);
  if (unplanned.length === 0 || uncordonedNodes(moment).length > 0 || toReview(moment).length > 0) return [];
  return unplanned.slice(0, PLANS_AT_ONCE).map((node) => planPods(moment, node));
}

function startNodes(moment: Moment): Happening[] {
  const { run, now } = moment;
  const next = waiting(moment);
  if (next.length === 0) return [];
  if (!isOpen(moment)) {
    const message = describeOpening(opensAt(run.plan.schedule, now));
    return draining(moment).length > 0 ? [] : [{ type: "queued", message }];
  }
  if (uncordonedNodes(moment).length > 0) return [];
  return next
    .filter((node) => node.pods)
    .slice(0, run.plan.options.parallel - draining(moment).length)
    .map((node) => ({ type: "node-phase", node: node.name, phase: "draining" }));
}

function advanceNodes(moment: Moment): Happening[] {
  return currentBatch(moment.run).flatMap((node): Happening[] => {
    if (node.phase === "maintenance") return noticeReboot(moment, node);
    if (node.phase === "returning") return bringBack(moment, node);
    if (node.phase !== "draining" || !node.held) return [];
    const emptying = finishEmptying(moment, node);
    if (emptying.length > 0) return emptying;
    if (node.emptyAt === undefined) return checkTimeout(moment, node);
    return moment.run.plan.options.roll
      ? beginMaintenance(moment, node)
      : [{ type: "node-phase", node: node.name, phase: "done" }];
  });
}

function evictPods(moment: Moment): Happening[] {
  if (uncordonedNodes(moment).length > 0) return [];
  const { requests, holds } = chooseEvictions(moment);
  if (requests.length > 0) return requests;
  const waits = noteWaits(moment, holds);
  return waits.length > 0 ? waits : draining(moment).flatMap((node) => checkHolds(moment, node, holds));
}
