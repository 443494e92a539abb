import type { NodePhase } from "@/lib/api/runs";
import type { RunEvent } from "./events";
import { addPod } from "./fold-pod";
import { isOver, isTaken, type NodeProgress, type Run } from "./run";

type NodeEvent = Exclude<Extract<RunEvent, { node: string }>, { pod: unknown }>;

export function applyToNode(run: Run, event: NodeEvent): void {
  const node = run.nodes.get(event.node);
  if (!node) return;
  switch (event.type) {
    case "node-cordoned":
      Object.assign(node, { held: true, cordoned: true, uncordoned: false, wasCordoned: event.wasCordoned });
      return;
    case "node-uncordoned":
      Object.assign(node, { held: false, cordoned: false, uncordoned: true, earlierNote: undefined });
      return;
    case "node-released":
      Object.assign(node, { held: false, cordoned: event.cordoned, releasedAt: event.at });
      return;
    case "node-phase":
      node.bootId = event.bootId ?? node.bootId;
      return enter(run, node, event.phase, event.at, event.message);
    case "node-action":
      if (event.action === "retry") return retryNode(run, node, event.at);
      if (event.action === "done") return enter(run, node, "returning", event.at);
      return enter(run, node, "skipped", event.at, `Skipped by ${event.by}.`);
    case "node-empty":
      node.emptyAt = event.at;
      return;
    case "pods-planned":
      node.pods = [];
      for (const pod of event.pods) addPod(run, pod, false);
      return;
  }
}

/** Takes a failed node back to the phase in which it failed. */
export function retryNode(run: Run, node: NodeProgress, at: number): void {
  run.attempts.delete(`patch-node ${node.name}`);
  if (node.maintainedAt !== undefined) enter(run, node, "maintenance", at);
  else enter(run, node, node.startedAt === undefined ? "waiting" : "draining", at);
}

function enter(run: Run, node: NodeProgress, phase: NodePhase, at: number, message?: string): void {
  Object.assign(node, { phase, phaseAt: at, message });
  node.endedAt = isOver(node) ? at : undefined;
  if (phase === "maintenance") node.maintainedAt ??= at;
  if (phase === "draining") node.startedAt ??= at;
  for (const pod of node.pods ?? []) {
    if (phase === "draining") run.open.add(pod);
    // A drain follows replacements past their node's end. A roll has waited for them by then.
    else if (isOver(node) && ((run.plan.options.roll && phase === "done") || !isTaken(pod))) run.open.delete(pod);
  }
}
