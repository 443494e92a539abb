import type { Forecast, Plan, RunEvent } from "./events";
import { applyToNode, retryNode } from "./fold-node";
import { applyToPod, applyToWorkload } from "./fold-pod";
import { applyAnswer, applyRequest } from "./fold-request";
import type { NodeProgress, Run } from "./run";

export function newRun(plan: Plan, at: number): Run {
  const batches = plan.batches.map((batch, index) =>
    batch.map(({ name, uid }): NodeProgress => ({
      name,
      uid,
      phase: "waiting",
      phaseAt: at,
      reviewed: index === 0,
      held: false,
      cordoned: false,
      wasCordoned: false,
      uncordoned: false,
      confirmedEmpty: false,
    })),
  );
  const run: Run = {
    plan: { ...plan },
    state: "queued",
    accepted: [...plan.accepted],
    unaccepted: [],
    nodes: new Map(batches.flat().map((node) => [node.name, node])),
    batches,
    pods: new Map(),
    open: new Set(),
    surging: new Set(),
    workloads: new Map(),
    attempts: new Map(),
    createdAt: at,
    activeSince: at,
  };
  if (plan.forecast) foresee(run, plan.forecast);
  return run;
}

/** One step of the fold. It changes `run` in place, since a run may hold thousands of pods. */
export function apply(run: Run, event: RunEvent): void {
  switch (event.type) {
    case "created":
      return;
    case "started":
      Object.assign(run, { state: "running", message: undefined, activeSince: event.at });
      run.startedAt ??= event.at;
      return;
    case "waiting":
      run.message = event.message;
      return outdateReviews(run);
    case "paused":
      Object.assign(run, { state: "paused", message: event.message, leftOn: event.leftOn });
      run.unaccepted = event.unaccepted ?? [];
      return outdateReviews(run);
    case "resumed":
      return resume(run, event.at);
    case "interrupted":
      return interrupt(run, event.ownPod, event.at);
    case "reviewed":
      for (const node of event.nodes.flatMap((name) => run.nodes.get(name) ?? [])) {
        Object.assign(node, { reviewed: true, reviewedHeld: node.held });
      }
      return foresee(run, event.forecast, event.nodes);
    case "ending":
      run.ending = { state: event.state, message: event.message, at: event.at };
      // Refusals of earlier steps must not count against the clean-up.
      for (const attempt of run.attempts.values()) attempt.refusals = 0;
      return;
    case "ended":
      Object.assign(run, { state: event.state, message: event.message, endedAt: event.at, unaccepted: [] });
      return;
    case "workloads-recovered":
      run.recoveredAt = event.at;
      return;
    case "requested":
      return applyRequest(run, event);
    case "answered":
      return applyAnswer(run, event.step, { ...event.result, at: event.at });
    case "workload-tracked":
    case "workload-ready":
      return applyToWorkload(run, event);
    default:
      return "pod" in event ? applyToPod(run, event) : applyToNode(run, event);
  }
}

function foresee(run: Run, { pods, workloads }: Forecast, nodes: readonly string[] = []): void {
  const forecast = (run.forecast ??= { pods: new Map(), workloads: new Map() });
  for (const [uid, pod] of forecast.pods) if (nodes.includes(pod.node) && !run.pods.has(uid)) forecast.pods.delete(uid);
  for (const pod of pods) forecast.pods.set(pod.uid, pod);
  for (const impact of workloads) forecast.workloads.set(impact.workload.uid, impact);
}

/** Time has passed, so a node that has not begun is previewed again. */
function outdateReviews(run: Run): void {
  for (const node of run.nodes.values()) if (!node.pods) node.reviewed = false;
}

/** Whoever resumes has read why the run paused, so that reason does not pause it again. */
function resume(run: Run, at: number): void {
  run.accepted.push(...run.unaccepted);
  for (const pod of run.nodes.get(run.leftOn ?? "")?.pods ?? []) {
    if (pod.unplanned && pod.goneAt === undefined) pod.wayOut ??= "skip";
  }
  if (run.plan.options.roll)
    for (const node of run.nodes.values()) if (node.phase === "failed") retryNode(run, node, at);
  Object.assign(run, { state: "queued", message: undefined, unaccepted: [], leftOn: undefined });
}

function interrupt(run: Run, ownPod: string | undefined, at: number): void {
  run.plan.ownPod = ownPod;
  run.activeSince = at;
  outdateReviews(run);
  const message = "Sluice stopped before the answer came.";
  for (const { step, answer } of run.attempts.values()) {
    if (!answer) applyAnswer(run, step, { outcome: "refused", cause: "uncertain", message, at });
  }
}
