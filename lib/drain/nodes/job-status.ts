/** What has become of each node's Job. It is noted in a pause too, since cancelling goes by it. */
import type { NodeJob } from "@/lib/api/jobs";
import type { Pod } from "@/lib/cluster/objects";
import { isFinished, podsOn } from "@/lib/cluster/pods";
import type { RunEvent } from "../events";
import { outlasted, refusalOf, SETTLE_MS, type PolicyInput } from "../policy-input";
import { attemptAt, type JobProgress, type NodeProgress } from "../run";
import { liveNode } from "./claims";

/** How long the cache gets to show a new Job, and a rebooted kubelet to report how the Job's pod ended. */
const REPORT_SECONDS = 15;
/** A shutdown may take systemd's 90 s, and the node then reads Ready for another 50. */
const SHUTDOWN_SECONDS = 180;

type Status = Pick<NodeJob, "status" | "cause">;

export function hasRebooted(input: PolicyInput, node: NodeProgress): boolean {
  const live = liveNode(input, node);
  return !live || (live.bootId !== undefined && live.bootId !== node.bootId);
}

/** By a signal, by the kubelet's graceful shutdown, or unseen, which a runtime reports as 255. */
function wasStopped({ exitCode = 0, stopReason = "" }: Pod): boolean {
  if (["Terminated", "Unknown", "ContainerStatusUnknown"].includes(stopReason)) return true;
  const isOwnFault = ["OOMKilled", "DeadlineExceeded", "Evicted"].includes(stopReason);
  // 255 alone is also what ssh and many a script exit with.
  return !isOwnFault && [129, 130, 137, 143].includes(exitCode);
}

function causeOf({ exitCode, stopReason }: Pod): string | undefined {
  const parts = [stopReason !== "Error" && stopReason, exitCode !== undefined && `exit status ${exitCode}`];
  return parts.filter(Boolean).join(", ") || undefined;
}

/** An init container runs while its pod is Pending. */
const hasStarted = (pod: Pod): boolean =>
  pod.phase !== "Pending" || (pod.startedAt !== undefined && !pod.creating && !pod.trouble);

function afterFailure(input: PolicyInput, node: NodeProgress, job: JobProgress, pod: Pod | undefined): Status {
  const cause = pod && causeOf(pod);
  const isStopped = pod !== undefined && wasStopped(pod);
  // What exits with a status of its own has failed, whatever its node does next.
  if (!isStopped && pod?.exitCode !== undefined) return { status: "failed", cause };
  // A graceful shutdown also ends a pod that could not start, as for want of its image.
  if (job.status === "pending" && job.cause) return { status: "failed", cause: job.cause };
  if (hasRebooted(input, node) && (isStopped || job.ran)) return { status: "rebooted" };
  // Without a word from its pod, only the other watches get a moment to catch up.
  const { nodeTimeoutSeconds } = input.run.plan.options;
  const seconds = isStopped ? Math.min(SHUTDOWN_SECONDS, nodeTimeoutSeconds) : SETTLE_MS / 1000;
  const isUp = liveNode(input, node)?.ready === "True";
  const isLate = job.status === "stopped" && isUp && outlasted(input, job.statusAt, seconds);
  return { status: isLate ? "failed" : "stopped", cause };
}

function statusOf(input: PolicyInput, node: NodeProgress, job: JobProgress): Status {
  const { state, run } = input;
  const live = state.get("Job", `${job.namespace}/${job.name}`);
  if (!live) {
    const attempt = attemptAt(run, "create-job", node.name);
    const answeredAt = refusalOf(attempt) ? undefined : attempt?.answer?.at;
    const isLost = job.seen || (answeredAt !== undefined && outlasted(input, answeredAt, REPORT_SECONDS));
    return isLost ? { status: "lost" } : job;
  }
  const pod = podsOn(state, node.name).find(({ owner }) => owner?.uid === live.uid);
  if (live.result === "Complete") return { status: "succeeded" };
  if (live.result === "Failed" || pod?.phase === "Failed") return afterFailure(input, node, job, pod);
  if (!pod) return job.status === "pending" ? { status: "pending" } : job;
  if (!hasStarted(pod)) return { status: "pending", cause: pod.trouble };
  if (!hasRebooted(input, node) || !job.ran) return { status: "running" };
  // No process outlives a reboot, but its exit status may be reported yet.
  const isSilent = job.status === "stopped" && !isFinished(pod) && outlasted(input, job.statusAt, REPORT_SECONDS);
  return { status: isSilent ? "rebooted" : "stopped" };
}

export function observeJobs(input: PolicyInput): RunEvent[] {
  if (!input.run.plan.options.jobFrom) return [];
  return [...input.run.nodes.values()].flatMap((node): RunEvent[] => {
    const { job } = node;
    if (!job || job.removed || !["pending", "running", "stopped"].includes(job.status)) return [];
    const { status, cause } = statusOf(input, node, job);
    const seen = job.seen || input.state.get("Job", `${job.namespace}/${job.name}`) !== undefined;
    const ran = job.ran || (status === "running" && !hasRebooted(input, node));
    const isNews = status !== job.status || cause !== job.cause || seen !== job.seen || ran !== job.ran;
    return isNews ? [{ type: "job-changed", node: node.name, status, cause, seen, ran }] : [];
  });
}
