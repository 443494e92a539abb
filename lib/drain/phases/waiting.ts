import { describeOpening, opensAt } from "@/lib/api/schedule";
import { hasDeadline } from "../deadline";
import type { RunEvent } from "../events";
import { isForecastOutdated } from "../forecast";
import { BEFORE_BEGINNING, checkGates } from "../gates/departing";
import { failingGates, problemsOf } from "../gates/gate";
import { cordon, uncordonedNodes } from "../nodes/cordons";
import { holdsUnforeseenPod, planPods } from "../pods/planning";
import { onlyWaitsForWork } from "../pods/work";
import type { PolicyInput } from "../policy-input";
import { nodesIn, type NodeProgress, type Run } from "../run";
import { isBatchAway } from "../schedule";
import { failingSince, moveOn, nodeDeadline, type Phase } from "./phase";

/** How many nodes' pods one decision plans, so that it stays short. All are planned before the first eviction. */
const PLANS_AT_ONCE = 10;

const isOpen = (input: PolicyInput): boolean =>
  isBatchAway(input.run) || input.reached(opensAt(input.run.plan.schedule, input.now));

const inProgress = (run: Run): number => nodesIn(run, "draining").filter((node) => !onlyWaitsForWork(run, node)).length;

/** Nodes that are off, or about to be lost, gain nothing from waiting their turn. */
function roomIn(run: Run): number {
  const { parallel, poweredOff } = run.plan.options;
  return hasDeadline(run) || poweredOff ? Infinity : Math.max(0, parallel - inProgress(run));
}

/** The nodes that are next to begin. A roll's begin with their cordon, a drain's also with their first eviction. */
export function nextToBegin(run: Run): NodeProgress[] {
  return isBatchAway(run) ? [] : nodesIn(run, "waiting").slice(0, roomIn(run));
}

const isCleared = (input: PolicyInput): boolean =>
  isOpen(input) && nextToBegin(input.run).every((node) => failingGates(node).length === 0);

export const checkNextNodes = (input: PolicyInput): RunEvent[] =>
  nextToBegin(input.run).flatMap((node) =>
    isOpen(input) && !hasDeadline(input.run) ? checkGates(input, node, BEFORE_BEGINNING) : [],
  );

/** A preview covers the whole batch, since its nodes share the room that is left. */
export function toReview(input: PolicyInput): NodeProgress[] {
  const unplanned = nodesIn(input.run, "waiting").filter((node) => !node.pods);
  if (unplanned.length === 0 || !isCleared(input)) return [];
  const due = unplanned.some(
    (node) =>
      isForecastOutdated(input.run, node) || (node.held && !node.reviewedHeld && holdsUnforeseenPod(input, node)),
  );
  return due ? unplanned : [];
}

export function cordonNodes(input: PolicyInput): RunEvent[] {
  const nodes = uncordonedNodes(input);
  const mayBegin = nodes.length > 0 && isCleared(input) && toReview(input).length === 0;
  return nodes.filter((node) => mayBegin || node.pods).flatMap((node) => cordon(input, node));
}

function advance(input: PolicyInput, nodes: NodeProgress[]): RunEvent[] {
  const { run, now } = input;
  // No pod is chosen or taken until every node of the batch is cordoned, or a replacement could land on one.
  const isCordoned = uncordonedNodes(input).length === 0;
  const unplanned = nodes.filter((node) => node.held && !node.pods);
  if (unplanned.length > 0 && isCordoned && toReview(input).length === 0)
    return unplanned.slice(0, PLANS_AT_ONCE).map((node) => planPods(input, node));
  const draining = nodesIn(run, "draining").length;
  if (!isOpen(input))
    return draining > 0
      ? []
      : [{ type: "queued", message: describeOpening(opensAt(run.plan.schedule, now), run.plan.schedule) }];
  if (!isCordoned || !isCleared(input)) return [];
  return nodes
    .filter((node) => node.pods)
    .slice(0, roomIn(run))
    .flatMap((node) => moveOn(run, node));
}

/** The other run's deadline ends that wait. */
const isGivingWay = (node: NodeProgress): boolean => failingGates(node).some(({ name }) => name === "urgent-drain");

/** Until it is the node's turn, its gates pass, a preview shows no new risk, and it is cordoned. */
export const waiting: Phase = {
  advance,
  waitsFor: (_, node) => problemsOf(node) || node.message,
  end: (run, node) =>
    failingGates(node).length > 0 && !isGivingWay(node) && nextToBegin(run).includes(node)
      ? nodeDeadline(run, node, Math.max(node.phaseAt, failingSince(node)), "It could not begin")
      : "the nodes before it",
};
