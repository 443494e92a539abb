import type { PreviewPod } from "@/lib/api/preview";
import { hasEnded, type RunPod } from "@/lib/api/runs";
import { pendingWayOut } from "@/lib/drain/pods/ways-out";
import { workEndsAt } from "@/lib/drain/pods/work";
import { isGivenUp, type PodProgress, type Run } from "@/lib/drain/run";

/** A failed node may be retried, so its pods still wait. */
export const isSkippedWithNode = (run: Run, pod: Pick<PodProgress, "node" | "evictedAt">): boolean =>
  run.nodes.get(pod.node)?.phase === "skipped" && pod.evictedAt === undefined;

function statusOf(run: Run, pod: PodProgress): RunPod["status"] {
  if (pod.goneAt !== undefined) return pod.replacement?.readyAt === undefined ? "gone" : "replaced";
  if (pod.wayOut === "skip" || isSkippedWithNode(run, pod)) return "skipped";
  if (pod.evictedAt !== undefined) return "terminating";
  if (pod.unplanned && !pod.wayOut) return "unplanned";
  return pod.surge && !pod.surge.abandoned ? "surging" : "waiting";
}

/** What became of a pod, as far as the run saw. At the fast pace it may end before a replacement has found a node. */
function actualOf(run: Run, pod: PodProgress): RunPod["actual"] {
  const { replacement } = pod;
  const node = run.nodes.get(pod.node);
  if (pod.unplanned && !pod.tracked) return undefined;
  if (pod.goneAt === undefined && !pod.notAwaited) {
    return pod.wayOut === "skip" || isGivenUp(node) ? { outcome: "blocked", target: null } : undefined;
  }
  if (!pod.replaceable || (pod.work && !pod.tracked)) return { outcome: "gone", target: null };
  if (replacement?.node) return { outcome: replacement.returned ? "returns" : "moves", target: replacement.node };
  return hasEnded(run.state) && pod.wait ? { outcome: "pending", target: null } : undefined;
}

/** The waits that are too ordinary to be journalled. */
function ordinaryWait(run: Run, pod: PodProgress): string | undefined {
  const { replacement } = pod;
  if (statusOf(run, pod) === "surging") return "It keeps serving until its replacement is Ready.";
  if (pod.goneAt === undefined) return pod.evictedAt === undefined || pod.notAwaited ? undefined : "Stopping.";
  if (!pod.replaceable || !pod.tracked || replacement?.readyAt !== undefined) return undefined;
  if (!replacement) return "Waiting for its replacement to be created.";
  return replacement.node
    ? `${replacement.name} is starting on ${replacement.node}.`
    : `${replacement.name} is waiting for a node.`;
}

function waitOf(run: Run, pod: PodProgress): RunPod["wait"] {
  if (hasEnded(run.state)) return pod.wait && { ...pod.wait, waysOut: [] };
  // Sluice has stopped trying, though a paused run has not cleared the last refusal yet.
  if (pod.wayOut === "skip") return undefined;
  if (!run.open.has(pod)) return pod.wait && { ...pod.wait, stuck: false, waysOut: [] };
  const message = ordinaryWait(run, pod);
  return pod.wait ?? (message ? { message, stuck: false, waysOut: [] } : undefined);
}

export function podsOf(run: Run): RunPod[] {
  const predicted = (uid: string): RunPod["predicted"] => {
    const foreseen = run.forecast?.pods.get(uid);
    return foreseen && { outcome: foreseen.outcome, target: foreseen.target };
  };
  const planned = [...run.pods.values()].map((pod): RunPod => {
    const { uid, namespace, name, node, workload, evictedAt, goneAt, detachedAt, replacement: next } = pod;
    const replacement = next && {
      name: next.name,
      node: next.node,
      scheduledAt: next.scheduledAt,
      readyAt: next.readyAt,
    };
    const times = { evictedAt, goneAt, goneUnobserved: pod.goneUnobserved, detachedAt, replacement };
    const progress = {
      status: statusOf(run, pod),
      wait: waitOf(run, pod),
      pendingWayOut: pendingWayOut(run, pod),
      work: pod.work && {
        startedAt: pod.work.startedAt,
        deadlineAt: workEndsAt(run, pod),
        activeDeadlineAt: pod.work.deadlineAt,
      },
      ...times,
    };
    return { uid, namespace, name, node, workload, ...progress, predicted: predicted(uid), actual: actualOf(run, pod) };
  });
  const foreseen = upcoming(run).map(({ uid, namespace, name, node, workload }): RunPod => ({
    uid,
    namespace,
    name,
    node,
    workload,
    status: isSkippedWithNode(run, { node }) ? "skipped" : "waiting",
    predicted: predicted(uid),
  }));
  return [...planned, ...foreseen];
}

type Upcoming = Pick<PreviewPod, "uid" | "namespace" | "name" | "node" | "workload">;

/** The pods of nodes that have not begun: as the preview had them, and the replacements that have landed there since. */
export function upcoming(run: Run): Upcoming[] {
  const foreseen = run.forecast?.pods ?? new Map<string, PreviewPod>();
  const landed = [...run.pods.values()].flatMap(({ replacement: next, namespace, workload }) =>
    next?.node && run.nodes.get(next.node)?.reviewed === false && !foreseen.has(next.uid) && !run.pods.has(next.uid)
      ? { uid: next.uid, namespace, name: next.name, node: next.node, workload }
      : [],
  );
  return [...foreseen.values(), ...landed].filter((pod) => {
    const node = run.nodes.get(pod.node);
    return !node?.pods && node?.phase !== "done";
  });
}
