import { count, listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import type { Preview, PreviewPod, PreviewRequest } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { distinct } from "./group";
import { secondsOf } from "./outcomes/readiness";
import type { Prediction } from "./prediction";
import type { PreviewConfig, Question } from "./question";
import { loadsOf } from "./report/loads";
import { moveChainsOf, previewPodOf } from "./report/pods";
import { predict, summarise } from "./report/predict";
import { findingOf, headlines, verdictOf, workloadImpactOf } from "./report/report";
import { simulateRoll, stepOf, type Batches } from "./roll/roll";
import { simulateBatch } from "./simulate/batch";

/** What a drain or roll would do. It yields often, so that its caller can stay responsive; `state` must not change meanwhile. */
export function* previewWork(
  state: ClusterState,
  request: PreviewRequest,
  config: PreviewConfig,
): Generator<void, Preview> {
  const { options } = request;
  const question: Question = { state, nodes: distinct(request.nodes), options, config };
  const missing = question.nodes.filter((name) => !state.get("Node", name));
  if (missing.length > 0)
    throw new SluiceError("invalid", `The cluster has no node called ${listed(missing)}: check the name.`);

  const simulated = yield* options.roll ? simulateRoll(question) : simulateDrain(question);
  const { batches, bearableParallel } = simulated;
  const prediction = yield* predict(question, batches);
  yield;
  const moveChains = moveChainsOf(prediction);
  yield;
  const pods = yield* mapped(moveChains, (chain) => previewPodOf(prediction, chain));
  const movedTwice = moveChains.filter((chain) => chain.filter(({ taken }) => taken).length > 1).length;
  return {
    verdict: verdictOf(prediction.findings),
    summary: summaryOf(prediction, pods),
    nodes: batches.flatMap(({ nodes }) => nodes),
    options,
    serverCheck: config.serverCheck ?? (config.refusals ? "done" : "not-asked"),
    pods,
    findings: yield* mapped(prediction.findings, (finding) => findingOf(question, finding)),
    workloads: yield* mapped(prediction.impacts, (impact) => workloadImpactOf(question, impact)),
    loads: yield* loadsOf(question, simulated),
    estimatedSeconds: secondsOf(prediction.durationMs),
    roll: options.roll ? { steps: yield* mapped(batches, stepOf), movedTwice, bearableParallel } : undefined,
  };
}

function* simulateDrain(question: Question): Generator<void, Batches> {
  const batch = yield* simulateBatch(question);
  const { after, touched } = batch.worst;
  return { batches: [summarise(batch)], after, touched, bearableParallel: question.nodes.length };
}

function* mapped<T, R>(items: readonly T[], convert: (item: T) => R): Generator<void, R[]> {
  const results: R[] = [];
  for (const item of items) {
    results.push(convert(item));
    yield;
  }
  return results;
}

function summaryOf({ nodes, options, findings }: Prediction, pods: readonly PreviewPod[]): string {
  const subject = `${options.roll ? "Rolling" : "Draining"} ${nodes.length > 3 ? count(nodes.length, "node") : listed(nodes)}`;
  const verdict = verdictOf(findings);
  const causes = headlines(findings).map((line) => line.replace(/^blocked by/, "held by"));
  if (verdict !== "safe") return `${subject} is ${verdict}: ${causes.join("; ")}.`;
  const leaving = pods.filter(({ outcome }) => outcome !== "stays").length;
  if (leaving === 0) return `${subject} is safe: no pod has to leave.`;
  return `${subject} is safe: ${count(leaving, "pod leaves", "pods leave")}, and every workload that serves now keeps serving.`;
}
