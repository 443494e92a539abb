import { notRolledOut } from "./findings/not-rolled-out";
import { predictLoss } from "./what-if/lose";
import type { Options } from "@/lib/api/options";
import type { CheckEntry } from "@/lib/api/preview";
import { podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { webhooksServedBy } from "@/lib/cluster/webhooks";
import { selectPods } from "@/lib/drain/pods/selection";
import { protectionOf } from "./findings/do-not-disrupt";
import type { RuleFinding } from "./findings/rule-finding";
import type { PreviewConfig, Question } from "./question";
import { predict, summarise } from "./report/predict";
import { alarms, findingOf, headlines, verdictOf } from "./report/report";
import { routinePods, without } from "./routine";
import { simulateBatch } from "./simulate/batch";
import { drainInTurn } from "./simulate/in-turn";
import { simulate, type Simulation } from "./simulate/simulation";
import { placementMayVary } from "./simulate/variants";

/** All nodes are cordoned at once, but the careful pace does the same harm with fewer in progress, in shorter decisions. */
const MOST_IN_PROGRESS = 8;

/** Nodes with more pods than this are simulated in turn. */
const MOST_PODS_TOGETHER = 150;

/**
 * The verdict on draining one node, or several at once. Nearly every real node has a pod that needs --force or
 * --delete-emptydir-data, so both count as given, and what they lose is the finding.
 */
export function* checkNodes(
  state: ClusterState,
  name: string,
  nodes: string[],
  options: Options,
  config: PreviewConfig,
): Generator<void, CheckEntry> {
  const parallel = options.pace === "fast" ? nodes.length : Math.min(nodes.length, MOST_IN_PROGRESS);
  const atOnce = { ...options, force: true, deleteEmptyDirData: true, roll: false, parallel };
  const question: Question = { state, nodes, options: atOnce, config };
  if (nodes.length > 1 && nodes.flatMap((node) => podsOn(state, node)).length > MOST_PODS_TOGETHER)
    return yield* checkInTurn(name, question);
  return entryOf(name, question, (yield* withoutRoutine(question)) ?? (yield* findingsOf(question)));
}

export function* checkInTurn(name: string, question: Question): Generator<void, CheckEntry> {
  const batches = yield* drainInTurn(question);
  const entry = entryOf(name, question, (yield* predict(question, batches)).findings);
  const last = batches.length < question.nodes.length && batches.at(-1)?.nodes.join();
  return last ? { ...entry, headline: `${entry.headline}, first on ${last}` } : entry;
}

/** The verdict on these nodes' failing at once. */
export function* checkLoss(name: string, question: Question): Generator<void, CheckEntry> {
  return entryOf(name, question, (yield* predictLoss(question)).prediction.findings);
}

function entryOf(name: string, question: Question, findings: RuleFinding[]): CheckEntry {
  return {
    name,
    verdict: verdictOf(findings),
    headline: headlines(findings)[0] ?? "safe",
    findings: alarms(findings).map((finding) => findingOf(question, finding)),
  };
}

function* findingsOf(question: Question, first?: Simulation): Generator<void, RuleFinding[]> {
  const prediction = yield* predict(question, [summarise(yield* simulateBatch(question, first))]);
  return prediction.findings;
}

/** Most pods of a large cluster need no simulating. They can be left out where the rest do not compete with them for room. */
function* withoutRoutine(question: Question): Generator<void, RuleFinding[] | undefined> {
  const { state, nodes, options, config } = question;
  const node = nodes.length === 1 ? state.get("Node", nodes.join()) : undefined;
  if (node?.ready !== "True" || protectionOf(node) || config.refusals || state.snapshot?.onlyNamespaces)
    return undefined;
  const leaving = selectPods(state, node.name, options, config.now).flatMap(({ pod, stays }) => (stays ? [] : [pod]));
  if (leaving.some((pod) => webhooksServedBy(state, pod).length > 0)) return undefined;
  const routine = routinePods(question, node, leaving);
  if (routine.length === leaving.length) return notRolledOut(question);
  if (routine.length === 0) return undefined;
  const rest = { ...question, state: without(state, routine) };
  const first = yield* simulate(rest);
  return placementMayVary(first, routine.length) ? undefined : yield* findingsOf(rest, first);
}
