import type { PreviewPod } from "@/lib/api/preview";
import { hasEnded, type RunPod } from "@/lib/api/runs";
import { pendingWayOut } from "@/lib/drain/pods/ways-out";
import type { PodProgress, Run } from "@/lib/drain/run";
import { workEndsAt } from "@/lib/drain/pods/work";

function statusOf(pod: PodProgress): RunPod["status"] {
  if (pod.goneAt !== undefined) return pod.replacement?.readyAt === undefined ? "gone" : "replaced";
  if (pod.wayOut === "skip") return "skipped";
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
    return pod.wayOut === "skip" || node?.phase === "failed" ? { outcome: "blocked", target: null } : undefined;
  }
  if (!pod.replaceable || (pod.work && !pod.tracked)) return { outcome: "gone", target: null };
  if (replacement?.node) return { outcome: replacement.returned ? "returns" : "moves", target: replacement.node };
  return hasEnded(run.state) && pod.wait ? { outcome: "pending", target: null } : undefined;
}

/** The waits that are too ordinary to be journalled. */
function ordinaryWait(pod: PodProgress): string | undefined {
  const { replacement } = pod;
  if (statusOf(pod) === "surging") return "It keeps serving until its replacement is Ready.";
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
  const message = ordinaryWait(pod);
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
      status: statusOf(pod),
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
    status: "waiting",
    predicted: predicted(uid),
  }));
  return [...planned, ...foreseen];
}

/** The pods of nodes that have not begun, as the preview had them. */
export const upcoming = (run: Run): PreviewPod[] =>
  [...(run.forecast?.pods.values() ?? [])].filter(({ node }) => !run.nodes.get(node)?.pods);
