import { hasEnded } from "@/lib/api/runs";
import type { ClusterState } from "@/lib/cluster/state";
import { cleanUp } from "./clean-up";
import { checkLoss } from "./deadline";
import { conclude } from "./ending";
import type { RunEvent } from "./events";
import { chooseNodes } from "./nodes/choosing";
import { cordonRelapsed, uncordonedNodes, watchCordons } from "./nodes/cordons";
import { checkKeptBack } from "./nodes/emptying";
import { recordBaselines, recordFlaps, recordLateReboots } from "./nodes/health";
import { removeJobs } from "./nodes/job";
import { observeJobs } from "./nodes/job-status";
import { takeOutOfService } from "./nodes/powered-off";
import { recordPools } from "./nodes/successors";
import { noteAbsence } from "./phases/maintenance";
import { advanceNodes, checkDeadlines } from "./phases/table";
import { checkNextNodes, cordonNodes, toReview } from "./phases/waiting";
import { chooseEvictions } from "./pods/evictions";
import { observe, trackWorkloads } from "./pods/observe";
import { noteWaits } from "./pods/waits";
import { checkWork } from "./pods/work";
import type { Alarms, PolicyInput } from "./policy-input";
import { currentBatch, nodesIn, type Run } from "./run";
import { tendSurges } from "./surge/surging";

export interface Decision {
  /** To be recorded, in order. The step of each `requested` is then sent. Ask again until there are none. */
  events: RunEvent[];
  /** Nodes that have to be previewed again before the run goes on with them. */
  review: string[];
  /** When to ask again even if nothing changes. */
  wakeAt: number;
}

type Rule = (input: PolicyInput) => RunEvent[];

const OBSERVING: Rule[] = [trackWorkloads, observe, observeJobs];
/** In order: the first rule that has something to say decides. */
const ACTING: Rule[] = [
  recordPools,
  watchCordons,
  cordonRelapsed,
  recordBaselines,
  recordFlaps,
  recordLateReboots,
  tendSurges,
  removeJobs,
  chooseNodes,
  checkNextNodes,
  cordonNodes,
  takeOutOfService,
  advanceNodes,
  checkDeadlines,
  evictPods,
  checkLoss,
  checkWork,
  conclude,
];

/** The one policy under previews, drains and rehearsals. It looks only at how things stand, never at what it has seen. */
export function nextSteps(
  state: ClusterState,
  run: Run,
  now: number,
  alarms?: Alarms,
  beside: readonly Run[] = [],
): Decision {
  return decide(state, run, now, rulesOf(run), { alarms, beside });
}

/** On a stale cache no step is taken, but a node's time still runs out. */
export function whileStale(state: ClusterState, run: Run, now: number): Decision {
  // The node in maintenance may be the one that serves the API.
  const noteAbsences: Rule = () =>
    nodesIn(run, "maintenance").flatMap((node) => (node.before?.controlPlane ? noteAbsence(run, node, true) : []));
  const fail: Rule = () =>
    !run.plan.options.roll &&
    currentBatch(run).some((node) => node.phase === "failed") &&
    nodesIn(run, "draining").length === 0
      ? [
          {
            type: "ended",
            state: "failed",
            message:
              "The cluster was out of reach when the time ran out. Its nodes are as they were left, claims included.",
          },
        ]
      : [];
  return {
    ...decide(state, run, now, run.state === "running" ? [noteAbsences, checkDeadlines, fail] : []),
    review: [],
  };
}

function rulesOf(run: Run): Rule[] {
  const { ending, state } = run;
  if (hasEnded(state)) return [];
  if (ending) return [...OBSERVING, removeJobs, (input) => cleanUp(input, ending)];
  return state === "running" ? [...OBSERVING, ...ACTING] : [...OBSERVING, cordonRelapsed, tendSurges, removeJobs];
}

function decide(
  state: ClusterState,
  run: Run,
  now: number,
  rules: Rule[],
  outside: Pick<PolicyInput, "alarms" | "beside"> = { beside: [] },
): Decision {
  let wakeAt = Infinity;
  const reached = (time: number): boolean => {
    if (time > now) wakeAt = Math.min(wakeAt, time);
    return time <= now;
  };
  const input: PolicyInput = { state, run, now, ...outside, reached, known: new Map() };
  for (const rule of rules) {
    const events = rule(input);
    if (events.length > 0) return { events, review: [], wakeAt };
  }
  const review = rules.includes(conclude) ? toReview(input).map((node) => node.name) : [];
  return { events: [], review, wakeAt };
}

function evictPods(input: PolicyInput): RunEvent[] {
  if (uncordonedNodes(input).length > 0) return [];
  const { requests, keptBack } = chooseEvictions(input);
  if (requests.length > 0) return requests;
  const waits = noteWaits(input, keptBack);
  return waits.length > 0
    ? waits
    : nodesIn(input.run, "draining").flatMap((node) => checkKeptBack(input, node, keptBack));
}
