import { describeJob, hasDoneItsWork, mayStillRun } from "@/lib/api/jobs";
import { roughly } from "@/lib/api/message";
import type { RunEvent } from "../events";
import { liveNode } from "../nodes/claims";
import { afterCommand } from "../nodes/command";
import { recordStatus } from "../nodes/health";
import { createJob, failOnJob, jobTemplateOf } from "../nodes/job";
import { hasRebooted } from "../nodes/job-status";
import { refusalOf, type PolicyInput } from "../policy-input";
import { attemptAt, type NodeProgress, type Run } from "../run";
import { eachNode, moveOn, nodeDeadline, type Deadline, type Phase } from "./phase";

const endsWithReboot = (run: Run): boolean => run.plan.options.maintenanceEnds === "reboot";

/** A node's time runs from when it goes away, if a reboot may be what ends its maintenance. */
export const noteAbsence = (run: Run, node: NodeProgress, away: boolean): RunEvent[] =>
  (endsWithReboot(run) || node.job) && away !== (node.awayAt !== undefined)
    ? [{ type: "node-away", node: node.name, away }]
    : [];

function advanceJob(input: PolicyInput, node: NodeProgress, from: string): RunEvent[] {
  const { run } = input;
  const { job } = node;
  const live = liveNode(input, node);
  if (job?.status === "failed" || (live && job?.status === "lost")) return failOnJob(node, job);
  if (!live) return moveOn(run, node);
  if (!job || job.status === "pending") return createJob(input, node, from);
  if (!hasDoneItsWork(job)) return noteAbsence(run, node, live.ready !== "True");
  // An old status under the old boot ID is no evidence, whether the reboot is over or still to come.
  const rebooted = hasRebooted(input, node);
  const status = recordStatus(input, node, node.bootId);
  if (status.length > 0) return status;
  if (rebooted || !endsWithReboot(run))
    return moveOn(run, node, { message: rebooted ? "It has rebooted." : undefined });
  return noteAbsence(run, node, live.ready !== "True");
}

function advance(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const { run } = input;
  const from = jobTemplateOf(run);
  if (from) return advanceJob(input, node, from);
  // Whoever reports an exit status without having asked to begin also says what follows from it.
  const ended = node.exec?.attempt ? afterCommand(run, node) : [];
  // A command may go on after a reboot, which therefore ends nothing while it runs.
  if (ended.length > 0 || !endsWithReboot(run) || node.execBegun) return ended;
  const live = liveNode(input, node);
  const hasRebooted = !live || (live.bootId !== undefined && live.bootId !== node.bootId);
  const status = node.exec || hasRebooted ? recordStatus(input, node, node.exec ? undefined : node.bootId) : [];
  if (status.length > 0) return status;
  return hasRebooted
    ? moveOn(run, node, { message: live ? "It has rebooted." : undefined })
    : noteAbsence(run, node, live.ready !== "True");
}

function jobWait(run: Run, { name, job }: NodeProgress): string {
  const refusal = refusalOf(attemptAt(run, "create-job", name));
  if (!job) return `Its Job is made once it is empty and no earlier one runs there. ${refusal?.message ?? ""}`.trim();
  return `${describeJob(job)}${["stopped", "succeeded"].includes(job.status) ? " Waiting for the node to reboot." : ""}`;
}

function commandDeadline(run: Run, node: NodeProgress, from: number): Deadline {
  const seconds = run.plan.options.maintenanceTimeoutSeconds;
  const message = jobTemplateOf(run)
    ? `The maintenance of ${node.name} has not ended within ${roughly(seconds)}, and nothing is killed. ${jobWait(run, node)} Resuming waits as long again.`
    : `The command for ${node.name} has not ended within ${roughly(seconds)}, and is left running. Resuming waits as long again.`;
  return { from, seconds, expire: () => [{ type: "paused", message }] };
}

/** Until a person, the command or the Job says that it is done, or the node has rebooted where that was asked for. */
export const maintenance: Phase = {
  advance: eachNode(advance),
  waitsFor(run, node) {
    if (jobTemplateOf(run)) return jobWait(run, node);
    if (node.execBegun) return "Its command is running.";
    if (node.exec) return "Its command has ended. The roll goes on when it has rebooted or is marked done.";
    return `Ready for maintenance. The roll goes on when it ${endsWithReboot(run) ? "has rebooted or " : ""}is marked done.`;
  },
  end(run, node) {
    if (node.execBegun) return commandDeadline(run, node, node.execBegun.at);
    const { job } = node;
    if (jobTemplateOf(run) && (!job || mayStillRun(job)) && node.awayAt === undefined)
      return commandDeadline(run, node, node.phaseAt);
    const from = endsWithReboot(run) || job ? (node.awayAt ?? job?.statusAt ?? node.exec?.at) : undefined;
    if (from === undefined) return "a person";
    return nodeDeadline(
      run,
      node,
      Math.max(from, node.phaseAt),
      node.awayAt
        ? "It went away, and did not come back"
        : `The ${job ? "Job" : "command"} ended, but the node did not reboot`,
    );
  },
};
