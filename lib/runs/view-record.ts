import { listed } from "@/lib/api/common";
import { hasEnded, type RunSummary, type RunView } from "@/lib/api/runs";
import { takenWayOut } from "@/lib/drain/pods/ways-out";
import { remainingOn, type NodeProgress, type PodProgress, type Run } from "@/lib/drain/run";
import { describe } from "./describe";
import type { RunRecord } from "./journal";

/** A run that has no process is not watching now either. */
export function gapsOf(run: Run, { attended, seenAt }: RunRecord): RunSummary["gaps"] {
  const gaps = run.gaps.map((gap) => ({ ...gap }));
  const isAbandoned = !attended && !hasEnded(run.state) && run.startedAt !== undefined;
  return isAbandoned && gaps.every(({ to }) => to !== undefined) ? [...gaps, { from: seenAt }] : gaps;
}

/** A run that was paused or away reaches its milestones late, so they are then dated by its pods. */
const wasHeldUp = (run: Run): boolean => run.gaps.length > 0 || run.decisions.some(({ type }) => type === "paused");

const lastToGo = (pods: Iterable<PodProgress>): PodProgress | undefined =>
  [...pods].reduce<PodProgress | undefined>(
    (last, pod) => ((pod.goneAt ?? 0) > (last?.goneAt ?? 0) ? pod : last),
    undefined,
  );

/** A node that keeps a pod is not shown as empty. Nor is one of which an earlier release did not record that. */
export function emptyAtOf(run: Run, node: NodeProgress): number | undefined {
  if (node.emptyAt === undefined || remainingOn(run, node).length > 0) return undefined;
  if (run.plan.options.podSelector && !node.remaining) return undefined;
  return (wasHeldUp(run) && lastToGo(node.pods ?? [])?.goneAt) || node.emptyAt;
}

export const isEmptyUnobserved = (run: Run): true | undefined => lastToGo(run.pods.values())?.goneUnobserved;

export function recoveredAtOf(run: Run): number | undefined {
  if (run.recoveredAt === undefined || !wasHeldUp(run)) return run.recoveredAt;
  const times = [
    ...[...run.pods.values()].flatMap(({ replacement }) => replacement?.readyAt ?? []),
    ...[...run.workloads.values()].flatMap(({ outages }) => outages.flatMap(({ to }) => to ?? [])),
  ];
  return times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : run.recoveredAt;
}

export function waysOutOf(run: Run): RunSummary["waysOut"] {
  const counts: RunSummary["waysOut"] = {};
  for (const pod of run.pods.values()) {
    const wayOut = takenWayOut(run, pod);
    if (wayOut) counts[wayOut] = (counts[wayOut] ?? 0) + 1;
  }
  return counts;
}

export function decisionsOf(run: Run): RunView["decisions"] {
  const { plan, createdAt } = run;
  const accepted =
    plan.accepted.length > 0 ? ` Accepted: ${listed(plan.accepted.map(({ title }) => `"${title}"`))}` : "";
  return [
    { at: createdAt, by: plan.by, text: describe({ type: "created", plan }, run) + accepted },
    ...run.decisions.map((event) => ({
      at: event.at,
      by: "by" in event ? event.by : undefined,
      text: describe(event, run),
    })),
  ];
}
