import { qualifiedName } from "@/components/ui/format";
import { groupBy } from "@/lib/api/group";
import type { RunPod, RunView, RunWorkload } from "@/lib/api/runs";

export type Stage = "stopping" | "unplaced" | "starting" | "outage";

/** Without a `to`, it still lasts. */
export interface Span {
  stage: Stage;
  from: number;
  to?: number;
  /** It may have lasted longer, unseen. */
  atLeast?: boolean;
}

export interface Lane {
  pod: RunPod;
  /** The time at its left edge. A roll counts from each node's start, or hours of maintenance would dwarf the drains. */
  origin: number;
  spans: Span[];
}

function spansOf(pod: RunPod, outages: RunWorkload["outages"], gaps: RunView["gaps"]): Span[] {
  const { evictedAt, goneAt, goneUnobserved, replacement, actual } = pod;
  const { scheduledAt, readyAt } = replacement ?? {};
  const spans: Span[] = [];
  if (evictedAt !== undefined) {
    const lastSeen = goneUnobserved && gaps.findLast(({ from }) => from <= (goneAt ?? 0))?.from;
    const to = lastSeen ? Math.max(evictedAt, lastSeen) : goneAt;
    spans.push({ stage: "stopping", from: evictedAt, to, atLeast: goneUnobserved });
  }
  const awaitsPlace = replacement !== undefined || actual?.outcome === "pending";
  if (goneAt !== undefined && awaitsPlace && (scheduledAt ?? Infinity) > goneAt) {
    spans.push({ stage: "unplaced", from: goneAt, to: scheduledAt });
  }
  if (scheduledAt !== undefined) spans.push({ stage: "starting", from: scheduledAt, to: readyAt });
  if (evictedAt === undefined) return spans;
  // Of its workload's outages, a pod shows those that overlap its own absence.
  const own = outages.filter(({ from, to = Infinity }) => to > evictedAt && from < (readyAt ?? Infinity));
  return [...spans, ...own.map((outage): Span => ({ stage: "outage", ...outage }))];
}

/** Node by node in the run's order, then by name, so that lanes keep their places as the run goes. */
export function lanesOf({ pods, workloads, nodes, options, gaps, startedAt = 0 }: RunView): Lane[] {
  const outages = new Map(workloads.map(({ workload, outages }) => [workload.uid, outages]));
  const byNode = groupBy(pods, ({ node }) => node);
  return nodes.flatMap((node) =>
    (byNode.get(node.name) ?? [])
      .sort((a, b) => (qualifiedName(a) < qualifiedName(b) ? -1 : 1))
      .map((pod) => ({
        pod,
        origin: options.roll ? (node.startedAt ?? startedAt) : startedAt,
        spans: spansOf(pod, outages.get(pod.workload.uid) ?? [], gaps),
      })),
  );
}

/** How far from its origin the longest lane reaches. */
export const reachOf = (lanes: Lane[], now: number): number =>
  lanes.reduce((most, { origin, spans }) => Math.max(most, ...spans.map(({ to = now }) => to - origin)), 0);
