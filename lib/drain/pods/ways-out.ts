import type { WayOut } from "@/lib/api/runs";
import { attemptAt, isTaken, type PodProgress, type Run } from "../run";

function isSent(run: Run, pod: PodProgress): boolean {
  if (pod.wayOut === "skip") return true;
  return pod.wayOut === "evict" ? isTaken(pod) : attemptAt(run, "evict", pod.uid)?.basis === pod.wayOut;
}

/** The way out that a person chose and that the run has yet to take, as when it is paused. */
export const pendingWayOut = (run: Run, pod: PodProgress): WayOut | undefined =>
  pod.wayOut && !isSent(run, pod) && pod.goneAt === undefined && run.open.has(pod) && !run.ending
    ? pod.wayOut
    : undefined;

/** A force-delete that leaves the pod there, as finalizers do, has not deleted it. */
export const takenWayOut = (run: Run, pod: PodProgress): WayOut | undefined =>
  pod.wayOut && isSent(run, pod) && (pod.wayOut !== "force-delete" || pod.goneAt !== undefined)
    ? pod.wayOut
    : undefined;
