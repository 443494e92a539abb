import { optionsSchema } from "@/lib/api/options";
import type { Forecast, Plan, RecordedEvent, RunEventOf } from "../events";
import { currentBatch, isOver, type NodeProgress, type Run } from "../run";
import { applyToNode } from "./node";
import { applyToPod, applyToWorkload } from "./pod";
import { applyToRecord } from "./record";
import { applyAnswer, applyRequest } from "./request";

const DEFAULT_OPTIONS = optionsSchema.parse({});

const waitingNode = ({ name, uid }: { name: string; uid: string }, at: number, reviewed: boolean): NodeProgress => ({
  name,
  uid,
  phase: "waiting",
  phaseAt: at,
  reviewed,
  held: false,
  cordoned: false,
  wasCordoned: false,
  uncordoned: false,
  confirmedEmpty: false,
  gates: new Map(),
  statuses: [],
  jobs: [],
});

export function newRun(plan: Plan, at: number): Run {
  const batches = plan.batches.map((batch, index) => batch.map((node) => waitingNode(node, at, index === 0)));
  const run: Run = {
    // A plan that an earlier release stored lacks the later options.
    plan: { ...plan, options: { ...DEFAULT_OPTIONS, ...plan.options } },
    state: "queued",
    accepted: [...plan.accepted],
    unaccepted: [],
    nodes: new Map(batches.flat().map((node) => [node.name, node])),
    batches,
    pods: new Map(),
    open: new Set(),
    untracked: new Map(),
    surging: new Set(),
    workloads: new Map(),
    bystanders: new Map(),
    attempts: new Map(),
    decisions: [],
    gaps: [],
    lastEventAt: at,
    createdAt: at,
    activeSince: at,
  };
  if (plan.forecast) foresee(run, plan.forecast);
  return run;
}

/** One step of the fold. It changes `run` in place, since a run may hold thousands of pods. */
export function apply(run: Run, event: RecordedEvent): void {
  applyToRecord(run, event);
  switch (event.type) {
    case "created":
    case "notification-failed":
      return;
    case "started":
      Object.assign(run, { state: "running", message: undefined, activeSince: event.at });
      run.startedAt ??= event.at;
      return;
    case "queued":
      if (run.state === "running" || run.waitsSince === undefined) run.waitsSince = event.at;
      Object.assign(run, { state: "queued", message: event.message });
      return outdateReviews(run);
    case "cluster-lost":
      run.outOfReach = event.message;
      return;
    case "cluster-back":
      run.outOfReach = undefined;
      return;
    case "paused":
      Object.assign(run, { state: "paused", message: event.message, pausedBy: event.by, leftOn: event.leftOn });
      run.unaccepted = event.unaccepted ?? [];
      return outdateReviews(run);
    case "resumed":
      run.resumedBy = event.by === run.plan.by ? undefined : event.by;
      return resume(run);
    case "interrupted":
      return interrupt(run, event.ownPod, event.at);
    case "reviewed":
      return review(run, event.batches, event.forecast);
    case "ending":
      run.ending = { state: event.state, message: event.message, at: event.at, keepCordoned: event.keepCordoned };
      // Refusals of earlier steps must not count against the clean-up.
      for (const attempt of run.attempts.values()) attempt.refusals = 0;
      return;
    case "ended":
      Object.assign(run, { state: event.state, message: event.message, endedAt: event.at, unaccepted: [] });
      return;
    case "pools-recorded":
      run.established = new Set(event.established);
      return;
    case "nodes-added":
      return addNodes(run, event.nodes, event.at);
    case "workloads-recovered":
      run.recoveredAt = event.at;
      return;
    case "requested":
      return applyRequest(run, event);
    case "answered":
      return applyAnswer(run, event.step, { at: event.at, ...event.result });
    case "workload-tracked":
    case "workload-ready":
      return applyToWorkload(run, event);
    default:
      return "pod" in event ? applyToPod(run, event) : applyToNode(run, event);
  }
}

function foresee(run: Run, { pods, workloads }: Forecast, nodes: readonly string[] = []): void {
  run.forecast ??= { pods: new Map(), workloads: new Map(), lowest: new Map() };
  const { forecast } = run;
  for (const [uid, pod] of forecast.pods) if (nodes.includes(pod.node) && !run.pods.has(uid)) forecast.pods.delete(uid);
  for (const pod of pods) forecast.pods.set(pod.uid, pod);
  const moved = new Set(pods.map(({ workload }) => workload.uid));
  // A placeholder that is preempted has no finding to accept, and is no loss.
  const harmed = new Set(run.accepted.flatMap((finding) => finding.workloads.map(({ uid }) => uid)));
  for (const impact of workloads) {
    const { workload, readyNow, readyAfter } = impact;
    forecast.workloads.set(workload.uid, impact);
    forecast.lowest.set(workload.uid, Math.min(impact.readyLowest, forecast.lowest.get(workload.uid) ?? Infinity));
    if (harmed.has(workload.uid) && !moved.has(workload.uid) && readyAfter < readyNow)
      run.bystanders.set(workload.uid, workload);
  }
}

function review(run: Run, names: string[][], forecast: Forecast): void {
  const batches = names.map((batch) => batch.flatMap((name) => run.nodes.get(name) ?? []));
  const current = currentBatch(run);
  const splits = batches.length > 1 && current.every((node) => !node.held);
  if (splits) run.batches.splice(run.batches.indexOf(current), 1, current.filter(isOver), ...batches);
  for (const node of splits ? (batches[0] ?? []) : batches.flat())
    Object.assign(node, { reviewed: true, reviewedHeld: node.held });
  foresee(run, forecast, names.flat());
}

function addNodes(run: Run, added: RunEventOf<"nodes-added">["nodes"], at: number): void {
  run.waitsSince = undefined;
  const next = currentBatch(run);
  for (const { goesFirst, ...named } of added) {
    const node = waitingNode(named, at, false);
    run.nodes.set(node.name, node);
    run.established?.add(node.uid);
    run.batches.splice(goesFirst && next.length > 0 ? run.batches.indexOf(next) : run.batches.length, 0, [node]);
  }
}

/** Time has passed, so a node that has not begun is previewed again. */
function outdateReviews(run: Run): void {
  for (const node of run.nodes.values()) if (!node.pods) node.reviewed = false;
}

/** Whoever resumes has read why the run paused, so that reason does not pause it again. */
function resume(run: Run): void {
  run.accepted.push(...run.unaccepted.filter(({ acceptable }) => acceptable));
  for (const pod of run.nodes.get(run.leftOn ?? "")?.pods ?? []) {
    if (pod.unplanned && pod.goneAt === undefined) pod.wayOut ??= "skip";
  }
  Object.assign(run, { state: "queued", message: undefined, pausedBy: undefined, unaccepted: [], leftOn: undefined });
}

function interrupt(run: Run, ownPod: string | undefined, at: number): void {
  run.plan.ownPod = ownPod;
  if (run.state === "running") run.state = "queued";
  outdateReviews(run);
  const message = "Sluice stopped before the answer came.";
  for (const { step, answer } of run.attempts.values()) {
    if (!answer) applyAnswer(run, step, { outcome: "refused", cause: "uncertain", message, at });
  }
}
