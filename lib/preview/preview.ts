import { count, listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import type { Preview, PreviewPod, PreviewRequest } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { distinct } from "./group";
import { loadsOf } from "./loads";
import { journeysOf, previewPodOf } from "./pods";
import { secondsOf } from "./readiness";
import { findingOf, headlines, verdictOf, workloadImpactOf } from "./report";
import { playRoll, stepOf, type Played } from "./roll";
import type { Question, Setting } from "./setting";
import { runStage } from "./stage";
import { chapterOf, tell, type Story } from "./story";

/** What a drain or roll would do. It yields often, so that its caller can stay responsive; `state` must not change meanwhile. */
export function* previewWork(state: ClusterState, request: PreviewRequest, setting: Setting): Generator<void, Preview> {
  const { options } = request;
  const question: Question = { state, nodes: distinct(request.nodes), options, setting };
  const missing = question.nodes.filter((name) => !state.get("Node", name));
  if (missing.length > 0)
    throw new SluiceError("invalid", `The cluster has no node called ${listed(missing)}: check the name.`);

  const played = yield* options.roll ? playRoll(question) : playDrain(question);
  const { chapters, bearableParallel } = played;
  const story = yield* tell(question, chapters);
  yield;
  const journeys = journeysOf(story);
  yield;
  const pods = yield* mapped(journeys, (journey) => previewPodOf(story, journey));
  const movedTwice = journeys.filter((journey) => journey.filter(({ taken }) => taken).length > 1).length;
  return {
    verdict: verdictOf(story.drafts),
    summary: summaryOf(story, pods),
    nodes: chapters.flatMap(({ nodes }) => nodes),
    options,
    serverCheck: setting.serverCheck ?? (setting.refusals ? "done" : "not-asked"),
    pods,
    findings: yield* mapped(story.drafts, (draft) => findingOf(question, draft)),
    workloads: yield* mapped(story.impacts, (impact) => workloadImpactOf(question, impact)),
    loads: yield* loadsOf(question, played),
    estimatedSeconds: secondsOf(story.durationMs),
    roll: options.roll ? { steps: yield* mapped(chapters, stepOf), movedTwice, bearableParallel } : undefined,
  };
}

function* playDrain(question: Question): Generator<void, Played> {
  const stage = yield* runStage(question);
  const { after, touched } = stage.worst;
  return { chapters: [chapterOf(stage)], after, touched, bearableParallel: question.nodes.length };
}

function* mapped<T, R>(items: readonly T[], convert: (item: T) => R): Generator<void, R[]> {
  const results: R[] = [];
  for (const item of items) {
    results.push(convert(item));
    yield;
  }
  return results;
}

function summaryOf({ nodes, options, drafts }: Story, pods: readonly PreviewPod[]): string {
  const subject = `${options.roll ? "Rolling" : "Draining"} ${nodes.length > 3 ? count(nodes.length, "node") : listed(nodes)}`;
  const verdict = verdictOf(drafts);
  const causes = headlines(drafts).map((line) => line.replace(/^blocked by/, "held by"));
  if (verdict !== "safe") return `${subject} is ${verdict}: ${causes.join("; ")}.`;
  const leaving = pods.filter(({ outcome }) => outcome !== "stays").length;
  if (leaving === 0) return `${subject} is safe: no pod has to leave.`;
  return `${subject} is safe: ${count(leaving, "pod leaves", "pods leave")}, and every workload that serves now keeps serving.`;
}
