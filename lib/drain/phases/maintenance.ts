import { roughly } from "@/lib/api/message";
import type { RunEvent } from "../events";
import { liveNode } from "../nodes/claims";
import { afterCommand } from "../nodes/command";
import { recordStatus } from "../nodes/health";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress, Run } from "../run";
import { eachNode, moveOn, nodeDeadline, type Deadline, type Phase } from "./phase";

const endsWithReboot = (run: Run): boolean => run.plan.options.maintenanceEnds === "reboot";

/** A node's time runs from when it goes away, if a reboot is what ends its maintenance. */
export const noteAbsence = (run: Run, node: NodeProgress, away: boolean): RunEvent[] =>
  endsWithReboot(run) && away !== (node.awayAt !== undefined) ? [{ type: "node-away", node: node.name, away }] : [];

function advance(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const { run } = input;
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

function commandDeadline(run: Run, node: NodeProgress, from: number): Deadline {
  const seconds = run.plan.options.maintenanceTimeoutSeconds;
  const message = `The command for ${node.name} has not ended within ${roughly(seconds)}, and is left running. Resuming waits as long again.`;
  return { from, seconds, expire: () => [{ type: "paused", message }] };
}

/** Until a person or the command says that it is done, or the node has rebooted where that was asked for. */
export const maintenance: Phase = {
  advance: eachNode(advance),
  waitsFor(run, node) {
    if (node.execBegun) return "Its command is running.";
    if (node.exec) return "Its command has ended. The roll goes on when it has rebooted or is marked done.";
    return `Ready for maintenance. The roll goes on when it ${endsWithReboot(run) ? "has rebooted or " : ""}is marked done.`;
  },
  end(run, node) {
    if (node.execBegun) return commandDeadline(run, node, node.execBegun.at);
    const from = endsWithReboot(run) ? (node.awayAt ?? node.exec?.at) : undefined;
    if (from === undefined) return "a person";
    return nodeDeadline(
      run,
      node,
      Math.max(from, node.phaseAt),
      node.awayAt ? "It went away, and did not come back" : "The command ended, but the node did not reboot",
    );
  },
};
