import type { Options } from "@/lib/api/options";
import type { CheckEntry } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { webhooksServedBy } from "@/lib/cluster/webhooks";
import { selectPods } from "@/lib/drain/selection";
import { pleaOf } from "./findings/do-not-disrupt";
import type { Draft } from "./findings/draft";
import { alarms, findingOf, headlines, verdictOf } from "./report";
import { routinePods, without } from "./routine";
import type { Question, Setting } from "./setting";
import { runStage } from "./stage";
import { chapterOf, tell } from "./story";
import { runTrial, type Trial } from "./trial";
import { placementMayVary } from "./variants";

/** All nodes are cordoned at once, but the careful pace does the same harm with fewer in progress, in shorter decisions. */
const MOST_IN_PROGRESS = 8;

/**
 * The verdict on draining one node, or several at once. Nearly every real node has a pod that needs --force or
 * --delete-emptydir-data, so both count as given, and what they lose is the finding.
 */
export function* checkNodes(
  state: ClusterState,
  name: string,
  nodes: string[],
  options: Options,
  setting: Setting,
): Generator<void, CheckEntry> {
  const parallel = options.pace === "fast" ? nodes.length : Math.min(nodes.length, MOST_IN_PROGRESS);
  const atOnce = { ...options, force: true, deleteEmptyDirData: true, roll: false, parallel };
  const question: Question = { state, nodes, options: atOnce, setting };
  const drafts = (yield* withoutRoutine(question)) ?? (yield* draftsOf(question));
  return {
    name,
    verdict: verdictOf(drafts),
    headline: headlines(drafts)[0] ?? "safe",
    findings: alarms(drafts).map((draft) => findingOf(question, draft)),
  };
}

function* draftsOf(question: Question, first?: Trial): Generator<void, Draft[]> {
  const story = yield* tell(question, [chapterOf(yield* runStage(question, first))]);
  return story.drafts;
}

/** Most pods of a large cluster need no simulating. They can be left out where the rest do not compete with them for room. */
function* withoutRoutine(question: Question): Generator<void, Draft[] | undefined> {
  const { state, nodes, options, setting } = question;
  const node = nodes.length === 1 ? state.get("Node", nodes.join()) : undefined;
  if (node?.ready !== "True" || pleaOf(node) || setting.refusals) return undefined;
  const leaving = selectPods(state, node.name, options, setting.now).flatMap(({ pod, stays }) => (stays ? [] : [pod]));
  if (leaving.some((pod) => webhooksServedBy(state, pod).length > 0)) return undefined;
  const routine = routinePods(question, node, leaving);
  if (routine.length === leaving.length) return [];
  if (routine.length === 0) return undefined;
  const rest = { ...question, state: without(state, routine) };
  const first = yield* runTrial(rest);
  return placementMayVary(first, routine.length) ? undefined : yield* draftsOf(rest, first);
}
