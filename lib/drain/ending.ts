import { count, listed } from "@/lib/api/common";
import type { EndState } from "@/lib/api/runs";
import { isOurs, isPatchUnseen, liveNode, patchFailure, release } from "./claims";
import { leftOn } from "./emptying";
import type { Happening } from "./events";
import { outlasted, refusalOf, SETTLE_MS, type Moment } from "./moment";
import { observeWorkloads } from "./observe";
import { arrivals } from "./planning";
import { mayRecover, shortfalls } from "./recovery";
import { isDetaching } from "./roll";
import { attemptAt, isOver, type NodeProgress, type Run } from "./run";
import { needsRestoring, tendSurges } from "./surging";

const names = (nodes: readonly NodeProgress[]): string => listed(nodes.map((node) => node.name));

const ending = (state: EndState, sentences: string[]): Happening => ({
  type: "ending",
  state,
  message: sentences.join(" "),
});

/** Once every node is through: waits for the workloads, then says how the run went. */
export function conclude(moment: Moment): Happening[] {
  const { run } = moment;
  const { roll, pace, recoveryTimeoutSeconds } = run.plan.options;
  const nodes = [...run.nodes.values()];
  if (!nodes.every(isOver)) return [];
  const stillHeld = roll ? [] : nodes.filter((node) => node.held && node.phase === "done" && liveNode(moment, node));
  const news = [
    ...observeWorkloads(moment, run.workloads.keys()),
    ...stillHeld.flatMap((node) => arrivals(moment, node)),
  ];
  if (news.length > 0) return news;

  const short = shortfalls(moment, run.workloads.values());
  const unrecovered = short.map(({ message }) => `${message}.`);
  const failures = nodes
    .filter((node) => node.phase === "failed")
    .map((node) => `${node.name} failed. ${node.message}`);
  if (failures.length > 0) return [ending("failed", [...failures, ...unrecovered])];

  const waits = roll || pace === "careful";
  const detaching = waits && !roll ? [...run.open].filter(isDetaching) : [];
  const recovering = waits && !roll && short.some((shortfall) => mayRecover(moment, shortfall));
  const lastEndedAt = nodes.reduce((latest, node) => Math.max(latest, node.endedAt ?? 0), 0);
  if ((recovering || detaching.length > 0) && !outlasted(moment, lastEndedAt, recoveryTimeoutSeconds)) return [];

  const flaws = [
    ...nodes.flatMap((node) => leftovers(run, node)),
    ...nodes.flatMap((node) => (node.phase === "skipped" ? [`${node.name} was skipped.`] : [])),
    ...(waits ? [...unrecovered, ...lostInRoll(moment)] : []),
    ...detaching.map((pod) => `${listed(pod.volumes)} did not detach from ${pod.node}.`),
  ];
  const recovered: Happening[] =
    short.length === 0 && lostInRoll(moment).length === 0 ? [{ type: "workloads-recovered" }] : [];
  return [...recovered, flaws.length > 0 ? ending("degraded", flaws) : ending("succeeded", success(run, short.length))];
}

/** A roll takes each workload's measure anew at each node, but answers for the one it began with. */
const lostInRoll = (moment: Moment): string[] =>
  shortfalls(
    moment,
    [...moment.run.workloads.values()].flatMap((progress) =>
      progress.expected < progress.readyBefore ? [{ ...progress, expected: progress.readyBefore }] : [],
    ),
  ).map(({ message }) => `${message}.`);

function leftovers(run: Run, node: NodeProgress): string[] {
  const keys = leftOn(node).map((pod) => pod.key);
  if (keys.length === 0) return [];
  return [`${node.name} ${run.plan.options.roll ? "was" : "is"} not empty: it kept ${listed(keys)}.`];
}

function success(run: Run, unrecovered: number): string[] {
  const nodes = [...run.nodes.values()];
  const { roll, podSelector } = run.plan.options;
  const terminating = [...run.pods.values()].filter((pod) => pod.notAwaited && pod.goneAt === undefined).length;
  const drained = podSelector ? `Drained the pods that match ${podSelector} from` : "Drained";
  return [
    `${roll ? "Rolled" : drained} ${names(nodes)}.`,
    unrecovered > 0
      ? `At the fast pace, ${count(unrecovered, "workload")} not yet back went unawaited.`
      : "Every workload is back.",
    ...(terminating > 0 ? [`${count(terminating, "terminating pod")} went unawaited.`] : []),
  ];
}

/** Undoes unfinished surges and releases the nodes, then ends. A cancelled run also takes its cordons back. */
export function cleanUp(moment: Moment, { state, message }: NonNullable<Run["ending"]>): Happening[] {
  const { run } = moment;
  const surges = tendSurges(moment);
  if (surges.length > 0) return surges;
  const events: Happening[] = [];
  const notes: string[] = [];
  let busy = [...run.attempts.values()].some(({ answer }) => !answer);
  for (const node of run.nodes.values()) {
    const live = liveNode(moment, node);
    const failure = patchFailure(moment, node);
    if (live && isOurs(moment, live)) {
      if (failure) notes.push(`${node.name} could not be released and still carries this run's claim: ${failure}`);
      else events.push(...release(moment, node, live, state === "cancelled"));
      busy ||= !failure;
    } else if (live && (isPatchUnseen(moment, live) || mayYetLand(moment, node))) busy = true;
    else if (node.held) events.push({ type: "node-released", node: node.name, cordoned: live?.unschedulable ?? false });
  }
  for (const pod of run.surging) {
    const refusal = refusalOf(attemptAt(run, "restore", pod.uid));
    if (needsRestoring(moment, pod)) busy = true;
    else if (refusal) notes.push(`The restart of ${pod.surge?.deployment.key} could not be undone: ${refusal.message}`);
  }
  if (busy || events.length > 0) return events;
  const cordoned = [...run.nodes.values()].filter((node) => liveNode(moment, node)?.unschedulable);
  if (cordoned.length > 0) notes.push(`Still cordoned: ${names(cordoned)}.`);
  return [{ type: "ended", state, message: [message, ...notes].join(" ") }];
}

/** A cordon whose answer was lost gets a moment to show in the cache. */
function mayYetLand(moment: Moment, node: NodeProgress): boolean {
  const answer = attemptAt(moment.run, "patch-node", node.name)?.answer;
  return answer?.outcome === "refused" && answer.cause === "uncertain" && !moment.reached(answer.at + SETTLE_MS);
}
