import type { NodePhase } from "@/lib/api/runs";
import type { RecordedEvent } from "../events";
import { attemptAt, forgetAttempt, isOver, isTaken, type NodeProgress, type Run } from "../run";
import { addPod } from "./pod";

type NodeEvent = Exclude<Extract<RecordedEvent, { node: string }>, { pod: unknown }>;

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
      // The phase that follows is an event of its own.
      if (event.action === "retry") startAfresh(run, node);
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

/** No earlier refusal counts against a retry, and a surge that was undone may be tried again. */
function startAfresh(run: Run, node: NodeProgress): void {
  forgetAttempt(run, "patch-node", node.name);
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
  if (phase === "draining") node.startedAt ??= at;
  for (const pod of node.pods ?? []) {
    if (phase === "draining") run.open.add(pod);
    // A drain follows replacements past their node's end. A roll has waited for them by then.
    else if (isOver(node) && ((run.plan.options.roll && phase === "done") || !isTaken(pod))) run.open.delete(pod);
  }
}
