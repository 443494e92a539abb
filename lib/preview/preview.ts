import { count, listed, type Verdict } from "@/lib/api/common";
import { mapped, type Group } from "@/lib/api/group";
import type { Finding, Preview, PreviewPod, PreviewRequest } from "@/lib/api/preview";
import { isAutoscaled } from "@/lib/cluster/new-nodes";
import type { ClusterState } from "@/lib/cluster/state";
import { assess, type Assessment } from "./assess";
import type { Move } from "./outcomes/moves";
import { secondsOf } from "./outcomes/readiness";
import { loadsOf } from "./report/loads";
import { consentsOf, moveChainsOf, previewPodOf } from "./report/pods";
import { findingOf, headlines, stepOf, workloadImpactOf } from "./report/report";
import { scenarioOf, type PreviewConfig } from "./scenario";

/** What a drain, a roll or a loss would do. `state` must not change meanwhile. */
export function* previewWork(
  state: ClusterState,
  request: PreviewRequest,
  config: PreviewConfig,
): Generator<void, Preview> {
  return yield* previewOf(yield* assess(state, scenarioOf(request, config)), request);
}

export function* previewOf(assessment: Assessment, { options }: PreviewRequest): Generator<void, Preview> {
  const { verdict, findings, whatIf, batches, after, how, config, bearableParallel = 1 } = assessment;
  const moveChains = moveChainsOf(assessment);
  yield;
  const unconfirmed = new Set(
    findings.flatMap(({ code, about }) => (code === "needs-new-node" ? about.map(({ pod }) => pod.uid) : [])),
  );
  const pods = yield* mapped(moveChains, (chain) =>
    onNewNode(previewPodOf(assessment, chain), chain, after, unconfirmed),
  );
  const movedTwice = moveChains.filter((chain) => chain.filter(({ taken }) => taken).length > 1).length;
  return {
    verdict,
    summary: [whatIf?.summary, summaryOf(assessment, pods)].filter(Boolean).join(" "),
    whatIf,
    nodes: batches.flatMap(({ nodes }) => nodes),
    options: { ...options, roll: how === "rolled" },
    consents: consentsOf(assessment),
    serverCheck: config.serverCheck ?? (config.refusals ? "done" : "not-asked"),
    pods,
    findings: yield* mapped(findings, (finding) => withOwnFix(findingOf(assessment, finding), verdict)),
    workloads: yield* mapped(assessment.impacts, (impact) => workloadImpactOf(assessment, impact)),
    loads: yield* loadsOf(assessment),
    estimatedSeconds: secondsOf(assessment.durationMs),
    roll: how === "rolled" ? { steps: yield* mapped(batches, stepOf), movedTwice, bearableParallel } : undefined,
  };
}

/** No verdict rests on a preStop hook, so its patch needs no trial. */
function withOwnFix(finding: Finding, verdict: Verdict): Finding {
  const { code, command } = finding;
  const fix = {
    title: "Give them a preStop hook",
    cost: "Their pods are rolled, and each takes 5s longer to stop.",
    command,
    verdict,
    leaves: [],
  };
  return code === "no-prestop" && command ? { ...finding, fixes: [fix] } : finding;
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

const DOING = { drained: "Draining", rolled: "Rolling", lost: "Losing" };

function summaryOf({ nodes, how, comeBack, verdict, findings }: Assessment, pods: readonly PreviewPod[]): string {
  const forGood = how === "rolled" && !comeBack ? ", if no node comes back," : "";
  const subject = `${DOING[how]} ${nodes.length > 3 ? count(nodes.length, "node") : listed(nodes)}${forGood}`;
  const causes = headlines(findings, true);
  if (verdict !== "safe") return `${subject} is ${verdict}: ${causes.join("; ")}.`;
  const leaving = pods.filter(({ outcome }) => outcome !== "stays").length;
  if (leaving === 0) return `${subject} is safe: no pod has to leave.`;
  const fate =
    how === "lost" ? count(leaving, "pod is lost", "pods are lost") : count(leaving, "pod leaves", "pods leave");
  const proviso = findings.some(({ code }) => code === "new-node") ? " It depends on an autoscaler adding a node." : "";
  return `${subject} is safe: ${fate}, and every workload that serves now keeps serving.${proviso}`;
}
