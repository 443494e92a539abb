import { hasEnded } from "@/lib/api/runs";
import { giveUp } from "@/lib/drain/emptying";
import type { Happening, Plan, RunEvent } from "@/lib/drain/events";
import { apply, newRun } from "@/lib/drain/fold";
import { LONGEST_RETRY_MS } from "@/lib/drain/moment";
import { nextSteps } from "@/lib/drain/next-steps";
import { currentBatch, isAwaited, type Run } from "@/lib/drain/run";
import type { SimulatedCluster } from "@/lib/simulation/simulated-cluster";

/**
 * Runs the drain's own policy on a simulated cluster until nothing more can happen, and yields now and then.
 * It plays the person too: maintenance takes no time, a pause is resumed, and a node that is stuck is given up.
 */
export function* simulate(
  cluster: SimulatedCluster,
  plan: Plan,
  listen?: (event: RunEvent) => void,
): Generator<void, Run> {
  const run = newRun(plan, cluster.now);
  let changedAt = cluster.now;
  const stop = cluster.state.subscribe(() => (changedAt = cluster.now));
  const record = (happening: Happening): void => {
    const event = { ...happening, at: cluster.now };
    apply(run, event);
    listen?.(event);
    if (event.type === "node-phase") changedAt = cluster.now;
  };
  record({ type: "started" });
  while (!hasEnded(run.state)) {
    const { events, wakeAt } = nextSteps(cluster.state, run, cluster.now);
    events.forEach(record);
    for (const event of events) {
      if (event.type === "requested") record({ type: "answered", step: event.step, result: cluster.send(event.step) });
    }
    yield;
    if (events.length > 0) continue;
    const nextAt = cluster.nextAt();
    const idle = nextAt === undefined && !mayYetMove(run, wakeAt - changedAt);
    const acts = standIn(run, idle);
    acts.forEach(record);
    if (acts.length > 0) continue;
    const next = Math.min(wakeAt, nextAt ?? Infinity);
    if (next === Infinity) break;
    cluster.advanceTo(next);
  }
  stop();
  return run;
}

/** On a quiet cluster, every refused request gets one more try, and a limit on waiting for deletion gets to pass. */
function mayYetMove(run: Run, quietFor: number): boolean {
  if (quietFor <= LONGEST_RETRY_MS) return true;
  const terminating = [...run.open].some((pod) => isAwaited(pod) && pod.evictedAt !== undefined);
  return terminating && quietFor < Infinity && Boolean(run.plan.options.skipWaitForDeleteTimeoutSeconds);
}

function standIn(run: Run, idle: boolean): Happening[] {
  const by = "the preview";
  if (run.state === "paused") {
    const failed = [...run.nodes.values()].filter((node) => node.phase === "failed");
    const skips = failed.map((node): Happening => ({ type: "node-action", node: node.name, action: "skip", by }));
    return [...skips, { type: "resumed", by }, { type: "started" }];
  }
  const batch = currentBatch(run);
  // The nodes of a batch are away together, for maintenance lasts longer than any drain.
  if (batch.every((node) => node.phase !== "draining" && node.phase !== "waiting")) {
    return batch
      .filter((node) => node.phase === "maintenance")
      .map((node) => ({ type: "node-action", node: node.name, action: "done", by }));
  }
  const stuck = idle ? batch.filter((node) => node.phase === "draining" && node.emptyAt === undefined) : [];
  return stuck.flatMap((node) => giveUp({ run }, node, "It cannot be emptied"));
}
