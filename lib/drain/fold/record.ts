import type { RecordedEvent } from "../events";
import type { Run } from "../run";

/** What a person chose, and where the run stopped or changed its plan by itself. */
function isDecision(event: RecordedEvent): boolean {
  if (event.type === "reviewed") return event.batches.length > 1;
  if (event.type === "nodes-added") return event.nodes.length > 0;
  if (event.type === "node-left-out") return true;
  if (event.type === "maintenance-attended") return false;
  return event.type === "paused" || event.type === "node-uncordoned" || ("by" in event && event.by !== undefined);
}

/** The part of the fold that the policy never reads: who decided what, and what the run did not see. */
export function applyToRecord(run: Run, event: RecordedEvent): void {
  if (isDecision(event)) run.decisions.push(event);
  const gap = run.gaps.at(-1);
  const isWatching = run.startedAt !== undefined && (!gap || gap.to !== undefined);
  if (event.type === "interrupted" && isWatching) run.gaps.push({ from: event.since ?? run.lastEventAt, to: event.at });
  if (event.type === "cluster-lost" && isWatching) run.gaps.push({ from: event.since ?? event.at });
  if (event.type === "cluster-back" && gap) gap.to ??= event.at;
  const node = event.type === "node-empty" && run.nodes.get(event.node);
  if (node) node.remaining = event.remaining;
  run.lastEventAt = event.at;
}
