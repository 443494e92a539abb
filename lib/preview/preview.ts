import { isAutoscaled } from "@/lib/cluster/new-nodes";
import type { Move } from "./outcomes/moves";
import { predictLoss } from "./what-if/lose";
import { suppose, type ManifestReader } from "./what-if/suppose";
import { count, listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import type { Preview, PreviewPod, PreviewRequest } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { distinct, type Group } from "@/lib/api/group";
import { secondsOf } from "./outcomes/readiness";
import type { Prediction } from "./prediction";
import type { PreviewConfig, Question } from "./question";
import { loadsOf } from "./report/loads";
import { moveChainsOf, previewPodOf } from "./report/pods";
import { predict, summarise } from "./report/predict";
import { findingOf, headlines, verdictOf, workloadImpactOf } from "./report/report";
import { simulateRoll, stepOf, type Batches } from "./roll/roll";
import { simulateBatch } from "./simulate/batch";

/** A preview, with what it was read from. */
export interface Answer {
  preview: Preview;
  prediction: Prediction;
  /** The cluster at the end. */
  after: ClusterState;
}

/** What a drain or roll would do. It yields often, so that its caller can stay responsive; `state` must not change meanwhile. */
export function* previewWork(...asked: Parameters<typeof answerTo>): Generator<void, Preview> {
  return (yield* answerTo(...asked)).preview;
}

export function* answerTo(
  state: ClusterState,
  { nodes, options: asked, assume }: PreviewRequest,
  config: PreviewConfig,
  read?: ManifestReader,
): Generator<void, Answer> {
  const missing = nodes.filter((name) => !state.get("Node", name));
  if (missing.length > 0)
    throw new SluiceError("invalid", `The cluster has no node called ${listed(missing)}: check the name.`);
  const options = assume?.lose ? { ...asked, roll: false } : asked;
  const { question, whatIf } = yield* suppose({ state, nodes: distinct(nodes), options, config }, assume, read);

  const { prediction, simulated } = yield* whatIf?.lose ? predictLoss(question) : predictRun(question);
  const { batches, bearableParallel, after } = simulated;
  yield;
  const moveChains = moveChainsOf(prediction);
  yield;
  const unconfirmed = new Set(
    prediction.findings.flatMap(({ code, about }) =>
      code === "needs-new-node" ? about.map(({ pod }) => pod.uid) : [],
    ),
  );
  const pods = yield* mapped(moveChains, (chain) =>
    onNewNode(previewPodOf(prediction, chain), chain, after, unconfirmed),
  );
  const movedTwice = moveChains.filter((chain) => chain.filter(({ taken }) => taken).length > 1).length;
  const preview: Preview = {
    verdict: verdictOf(prediction.findings),
    summary: [whatIf?.summary, summaryOf(prediction, pods, whatIf?.lose)].filter(Boolean).join(" "),
    whatIf,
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
  return { preview, prediction, after };
}

function* predictRun(question: Question): Generator<void, { prediction: Prediction; simulated: Batches }> {
  const simulated = yield* question.options.roll ? simulateRoll(question) : simulateDrain(question);
  return { prediction: yield* predict(question, simulated.batches), simulated };
}

function* simulateDrain(question: Question): Generator<void, Batches> {
  const batch = yield* simulateBatch(question);
  const { after, touched } = batch.worst;
  return { batches: [summarise(batch)], after, touched, bearableParallel: question.nodes.length };
}

/** A pod is not said to move to a node that only an unconfirmed autoscaler would add. */
function onNewNode(
  pod: PreviewPod,
  [{ fate }]: Group<Move>,
  after: ClusterState,
  unconfirmed: Set<string>,
): PreviewPod {
  if (fate.outcome !== "moves" || !isAutoscaled(after.get("Node", fate.node))) return pod;
  if (pod.outcome === "moves" && unconfirmed.has(pod.uid))
    return { ...pod, newNode: true, outcome: "pending", target: null, note: "unless an autoscaler adds a node" };
  return { ...pod, newNode: true, note: ["a new node", pod.note].filter(Boolean).join("; ") };
}

function* mapped<T, R>(items: readonly T[], convert: (item: T) => R): Generator<void, R[]> {
  const results: R[] = [];
  for (const item of items) {
    results.push(convert(item));
    yield;
  }
  return results;
}

function summaryOf({ nodes, options, findings }: Prediction, pods: readonly PreviewPod[], lose = false): string {
  const subject = `${lose ? "Losing" : options.roll ? "Rolling" : "Draining"} ${nodes.length > 3 ? count(nodes.length, "node") : listed(nodes)}`;
  const verdict = verdictOf(findings);
  const causes = headlines(findings).map((line) => line.replace(/^blocked by/, "held by"));
  if (verdict !== "safe") return `${subject} is ${verdict}: ${causes.join("; ")}.`;
  const leaving = pods.filter(({ outcome }) => outcome !== "stays").length;
  if (leaving === 0) return `${subject} is safe: no pod has to leave.`;
  const fate = lose ? count(leaving, "pod is lost", "pods are lost") : count(leaving, "pod leaves", "pods leave");
  const proviso = findings.some(({ code }) => code === "new-node") ? " It depends on an autoscaler adding a node." : "";
  return `${subject} is safe: ${fate}, and every workload that serves now keeps serving.${proviso}`;
}
