import { GATES_BEFORE_MAINTENANCE, holdsUp } from "@/lib/api/gates";
import type { NodePhase } from "@/lib/api/runs";
import type { GateChange, RecordedEvent } from "../events";
import { attemptAt, forgetAttempt, isOver, isTaken, type NodeProgress, type Run } from "../run";
import { addPod } from "./pod";

type NodeEvent = Exclude<
  Extract<RecordedEvent, { node: string }>,
  { pod: unknown } | { type: `maintenance-${string}` }
>;

export function applyToNode(run: Run, event: NodeEvent): void {
  const node = run.nodes.get(event.node);
  if (!node) return;
  switch (event.type) {
    case "node-cordoned":
      Object.assign(node, { held: true, cordoned: true, uncordoned: false, wasCordoned: event.wasCordoned });
      node.cordonedAt ??= event.at;
      return;
    case "node-uncordoned":
      Object.assign(node, { held: false, cordoned: false, uncordoned: true, earlierNote: undefined });
      return;
    case "node-released":
      Object.assign(node, { held: false, cordoned: event.cordoned, releasedAt: event.at, verified: !run.ending });
      return;
    case "node-phase":
      node.bootId = event.bootId ?? node.bootId;
      return enter(run, node, event.phase, event.at, event.message);
    case "node-action":
      // The phase that follows is an event of its own.
      if (event.action === "retry") startAfresh(run, node);
      if (event.action === "done") node.awayAt = undefined;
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
    case "exec-ended":
      node.exec = { ...event.result, at: event.at };
      return;
    case "node-empty":
      node.emptyAt = event.at;
      return;
    case "pods-planned":
      node.pods = [];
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

/** No earlier refusal counts against a retry, and a surge that was undone may be tried again. */
function startAfresh(run: Run, node: NodeProgress): void {
  forgetAttempt(run, "patch-node", node.name);
  Object.assign(node, { awayAt: undefined, dueSince: undefined });
  if (node.failedIn === "maintenance") node.exec = undefined;
  for (const pod of node.pods ?? []) {
    if (attemptAt(run, "restore", pod.uid)?.answer?.outcome !== "done") continue;
    pod.surge = undefined;
    forgetAttempt(run, "surge", pod.uid);
    forgetAttempt(run, "restore", pod.uid);
  }
}

function enter(run: Run, node: NodeProgress, phase: NodePhase, at: number, message?: string): void {
  if (phase === "failed") node.failedIn = node.phase;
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
