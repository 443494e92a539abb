import { count, listed } from "@/lib/api/common";
import { optionsSchema } from "@/lib/api/options";
import { isControlPlane } from "@/lib/cluster/nodes";
import { ownerOf } from "@/lib/cluster/owners/list";
import { podsOn, podWith } from "@/lib/cluster/pods";
import { workloadName } from "@/lib/cluster/workloads";
import type { Code } from "../findings/codes";
import { roughDuration } from "../findings/phrases";
import { byWorkload, type RuleFinding } from "../findings/rule-finding";
import type { Impact } from "../outcomes/impacts";
import { interrupted } from "../outcomes/moves";
import { goesDown } from "../outcomes/readiness";
import type { Prediction } from "../prediction";
import type { Question } from "../question";
import { byGravity, predict, summarise } from "../report/predict";
import type { Batches } from "../roll/roll";
import { simulateBatch } from "../simulate/batch";

/** Kubernetes takes most of a minute to call a node unreachable, and pods tolerate that for five more. */
const UNNOTICED_MS = 350_000;

/** What a loss has in common with a drain. The rest are about asking, waiting and choosing, which a loss does not do. */
const SHARED: readonly Code[] = [
  "not-rolled-out",
  "stranded",
  "not-recreated",
  "needs-new-node",
  "new-node",
  "webhook-down",
  "job-fails",
  "job-interrupted",
  "unmanaged-pod",
  "fewer-replicas",
  "preemption",
  "data-lost",
  "custom-scheduler",
  "unknown-controller",
  "device-claim",
  "cannot-list",
  "missing-storage",
  "service-without-endpoints",
  "not-checked",
  "not-in-snapshot",
];

/** A loss as a drain that asks nothing and waits for nothing, of nodes that take no pod and hold none back. */
export function asLoss({ state, nodes, config: { now, ownerLabel, hasManifests } }: Question): Question {
  const failed = state.fork();
  for (const node of nodes.flatMap((name) => state.get("Node", name) ?? [])) {
    failed.put({ ...node, allocatable: { ...node.allocatable, pods: 0 } });
    for (const pod of podsOn(state, node.name))
      if (pod.finalizers.length > 0) failed.put(podWith(pod, { finalizers: [] }));
  }
  const atOnce = { pace: "fast", parallel: nodes.length, disableEviction: true, gracePeriodSeconds: 0 };
  const options = optionsSchema.parse({ ...atOnce, force: true, deleteEmptyDirData: true });
  return { state: failed, nodes, options, config: { now, ownerLabel, hasManifests } };
}

export function* predictLoss(question: Question): Generator<void, { prediction: Prediction; simulated: Batches }> {
  const loss = asLoss(question);
  const batch = yield* simulateBatch(loss);
  const { after, touched } = batch.worst;
  const batches = [summarise(batch)];
  const drain = yield* predict(loss, batches);
  const impacts = drain.impacts.map(({ surge, whyNoSurge, ...impact }): Impact => ({
    ...impact,
    outageMs: goesDown(impact) ? impact.outageMs + UNNOTICED_MS : 0,
  }));
  const lost = { ...drain, impacts, durationMs: drain.durationMs + UNNOTICED_MS };
  const findings = [
    ...drain.findings.filter(({ code, severity }) => SHARED.includes(code) && severity !== "blocker"),
    ...workloadLosses(lost),
    ...controlPlaneLoss(question),
  ];
  return {
    prediction: { ...lost, findings: findings.sort(byGravity) },
    simulated: { batches, after, touched, bearableParallel: question.nodes.length },
  };
}

function workloadLosses({ moves, impacts }: Prediction): RuleFinding[] {
  const impactOf = new Map(impacts.map((impact) => [impact.workload.uid, impact]));
  return byWorkload(interrupted(moves)).flatMap((about): RuleFinding[] => {
    const [{ workload }] = about;
    const impact = impactOf.get(workload.uid);
    const { keepsNames, runsToCompletion } = ownerOf(workload);
    if (!impact || runsToCompletion) return [];
    const { now, lowest, after, outageMs } = impact;
    const name = workloadName(workload);
    const finding = {
      severity: "risk",
      cause: "lost",
      remedy: "Spread its replicas over more nodes and zones.",
      about,
    } as const;
    const replaced = keepsNames
      ? "A member is replaced only once its Node is deleted or marked out of service, which this preview supposes."
      : "Kubernetes replaces the pods of a failed node after about six minutes.";
    if (goesDown(impact) && after > 0) {
      const detail = `${now === 1 ? "Its only Ready replica is" : `All ${now} of its Ready replicas are`} lost at once. ${replaced}`;
      return [{ ...finding, code: "outage", title: `${name} will be down for ${roughDuration(outageMs)}.`, detail }];
    }
    if (!keepsNames || now < 3 || lowest === 0 || 2 * lowest > now) return [];
    const detail = `${now - lowest} of its ${now} Ready members are lost at once. If it needs a quorum, it is down until they are back. ${replaced}`;
    return [{ ...finding, code: "quorum-lost", title: `${name} loses its majority.`, detail }];
  });
}

function controlPlaneLoss({ state, nodes }: Question): RuleFinding[] {
  const members = state.all("Node").filter((node) => isControlPlane(node) && node.ready === "True");
  const lost = members.flatMap(({ name }) => (nodes.includes(name) ? [name] : [])).sort();
  if (lost.length === 0 || 2 * lost.length < members.length) return [];
  return [
    {
      code: "quorum-lost",
      severity: "risk",
      cause: "control-plane",
      subject: "the control plane",
      title: "The control plane loses its majority.",
      detail: `${listed(lost)} of its ${count(members.length, "Ready node")} would fail. If etcd runs there, no pod is replaced until a majority is back.`,
      remedy: "Spread the control plane over three zones.",
      about: [],
    },
  ];
}
