import { GATES_BEFORE_MAINTENANCE, holdsUp } from "@/lib/api/gates";
import type { NodePhase } from "@/lib/api/runs";
import type { GateChange, RecordedEvent } from "../events";
import { attemptAt, forgetAttempt, isCurrentAttempt, isOver, isTaken, type NodeProgress, type Run } from "../run";
import { noteJobChange } from "./job";
import { addPod } from "./pod";

type NodeEvent = Exclude<Extract<RecordedEvent, { node: string }>, { pod: unknown }>;

export function applyToNode(run: Run, event: NodeEvent): void {
  const node = run.nodes.get(event.node);
  if (!node) return;
  switch (event.type) {
    case "node-cordoned":
      Object.assign(node, { held: true, cordoned: true, uncordoned: false, wasCordoned: event.wasCordoned });
      Object.assign(node, { cordonedAt: node.cordonedAt ?? event.at, releasedAt: undefined, verified: false });
      return;
    case "node-uncordoned":
      Object.assign(node, { held: false, cordoned: false, uncordoned: true, earlierNote: undefined });
      return;
    case "node-out-of-service":
      node.outOfService = true;
      return;
    case "node-released":
      Object.assign(node, { held: false, cordoned: event.cordoned, releasedAt: event.at, verified: !run.ending });
      return;
    case "node-phase":
      // A command that has ordered a reboot is not run again after a second drain, so the first boot ID stays.
      if (!node.exec && !node.execBegun && !node.job) node.bootId = event.bootId ?? node.bootId;
      return enter(run, node, event.phase, event.at, event.message);
    case "node-action":
      // The phase that follows is an event of its own.
      if (event.action === "retry") startAfresh(run, node, event.rerun);
      if (event.action === "done") Object.assign(node, { awayAt: undefined, lastStatus: undefined });
      for (const gate of node.gates.values()) if (event.gates?.includes(gate.name)) gate.waivedBy = event.by;
      return;
    case "node-registered":
      Object.assign(node, {
        uid: event.uid,
        held: false,
        cordoned: false,
        reviewed: false,
        before: undefined,
        cordonedAt: undefined,
      });
      forgetAttempt(run, "patch-node", node.name);
      return;
    case "node-left-out":
      node.leftOut = { isStillDue: event.isStillDue, cause: event.cause };
      node.gates.clear();
      return enter(run, node, "skipped", event.at, `Not begun: ${event.cause}.`);
    case "node-recorded":
      node.before = event.before;
      return;
    case "node-gates":
      node.after = event.after ?? node.after;
      for (const change of event.changes) noteGate(run, node, change, event.at);
      return;
    case "node-away":
      node.awayAt = event.away ? event.at : undefined;
      return;
    case "node-replaced":
      Object.assign(node, { deleted: true, cordoned: false, successor: event.successor, after: undefined });
      // What was found or waived was said of another machine.
      for (const name of node.gates.keys()) if (!GATES_BEFORE_MAINTENANCE.includes(name)) node.gates.delete(name);
      return;
    case "status-recorded":
      node.lastStatus = { ...event.status, at: event.at };
      node.statuses.push(event.status);
      return;
    case "maintenance-attended":
      node.execBegun = { at: event.at, by: event.by, attempt: event.attempt };
      Object.assign(node, { exec: undefined, unattendedAt: undefined });
      return;
    case "maintenance-unattended":
      node.unattendedAt = event.at;
      return;
    case "exec-ended":
      if (!isCurrentAttempt(node, event.attempt)) return;
      node.exec = { ...event.result, at: event.at, attempt: event.attempt };
      Object.assign(node, { execBegun: undefined, unattendedAt: undefined, lastStatus: undefined });
      return;
    case "job-changed":
      return noteJobChange(node, event);
    case "drain-restarted":
      return restartDrain(run, node, event.at);
    case "node-empty":
      node.emptyAt = event.at;
      return;
    case "pods-planned":
      node.pods = [...(node.takenEarlier ?? [])];
      for (const pod of event.pods) addPod(run, pod, false);
      return;
  }
}

function noteGate(run: Run, node: NodeProgress, { name, problem, waivedBy }: GateChange, at: number): void {
  const known = node.gates.get(name);
  const passed = problem === undefined;
  node.gates.set(name, {
    name,
    passed,
    at: known?.passed === passed ? known.at : at,
    problem,
    waivedBy: waivedBy ?? known?.waivedBy,
  });
  if (name === "alarms") run.hasAlarms = true;
  // The cluster moves on while a node waits to begin.
  if (!passed && !node.pods) node.reviewed = false;
}

/** Back to before its review. Pods that have been taken are still followed; the others are planned anew. */
function restartDrain(run: Run, node: NodeProgress, at: number): void {
  for (const pod of node.pods?.filter((each) => !isTaken(each)) ?? []) {
    run.pods.delete(pod.uid);
    run.open.delete(pod);
  }
  node.takenEarlier = node.pods?.filter(isTaken);
  Object.assign(node, { pods: undefined, emptyAt: undefined, remaining: undefined, confirmedEmpty: false });
  Object.assign(node, { reviewed: false, reviewedHeld: false });
  enter(run, node, "waiting", at);
}

/** No earlier refusal counts against a retry, and a surge that was undone may be tried again. */
function startAfresh(run: Run, node: NodeProgress, rerun = false): void {
  forgetAttempt(run, "patch-node", node.name);
  Object.assign(node, { awayAt: undefined, dueSince: undefined, relapsed: false });
  if (rerun) Object.assign(node, { execBegun: undefined, unattendedAt: undefined, lastStatus: undefined });
  if (rerun || (node.failedIn === "maintenance" && node.exec?.exitStatus !== 0)) node.exec = undefined;
  if (rerun || (node.failedIn === "maintenance" && node.job?.status === "failed")) node.job = undefined;
  if (!node.job) forgetAttempt(run, "create-job", node.name);
  for (const pod of node.pods ?? []) {
    if (attemptAt(run, "restore", pod.uid)?.answer?.outcome !== "done") continue;
    pod.surge = undefined;
    forgetAttempt(run, "surge", pod.uid);
    forgetAttempt(run, "restore", pod.uid);
  }
}

function enter(run: Run, node: NodeProgress, phase: NodePhase, at: number, message?: string): void {
  if (phase === "failed") node.failedIn = node.phase;
  // The time counts from its first relapse, so that a node which keeps failing and recovering ends too.
  if (phase === "verifying" && node.phase === "soaking") {
    if (!node.relapsed) Object.assign(node, { dueSince: at, relapsed: true });
    node.gates.delete("soak");
  }
  Object.assign(node, { phase, phaseAt: at, message });
  node.endedAt = isOver(node) ? at : undefined;
  if (isOver(node)) run.lastNodeEndedAt = at;
  if (phase === "draining") node.startedAt ??= at;
  if (phase === "maintenance") node.handedOverAt ??= at;
  // A node that is deleted in mid-drain leaves behind the gates that it was waiting at.
  if (phase === "returning")
    for (const gate of node.gates.values())
      if (holdsUp(gate) && GATES_BEFORE_MAINTENANCE.includes(gate.name)) node.gates.delete(gate.name);
  if (phase === "returning") node.dueSince = node.awayAt ?? at;
  for (const pod of node.pods ?? []) {
    if (phase === "draining") run.open.add(pod);
    // A drain follows replacements past their node's end. A roll has waited for them by then.
    else if (isOver(node) && ((run.plan.options.roll && phase === "done") || !isTaken(pod))) run.open.delete(pod);
  }
}
