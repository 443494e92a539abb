import type { RunEvent } from "../events";
import { liveNode } from "../nodes/claims";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress, Run } from "../run";
import { eachNode, moveOn, nodeDeadline, type Phase } from "./phase";

const endsWithReboot = (run: Run): boolean => run.plan.options.maintenanceEnds === "reboot";

/** A node's time runs from when it goes away, if a reboot is what ends its maintenance. */
export const noteAbsence = (run: Run, node: NodeProgress, away: boolean): RunEvent[] =>
  endsWithReboot(run) && away !== (node.awayAt !== undefined) ? [{ type: "node-away", node: node.name, away }] : [];

function advance(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const { run } = input;
  if (!endsWithReboot(run)) return [];
  const live = liveNode(input, node);
  if (live && (!live.bootId || live.bootId === node.bootId)) return noteAbsence(run, node, live.ready !== "True");
  return moveOn(run, node, { message: live ? "It has rebooted." : undefined });
}

/** Until a person or the command says that it is done, or the node has rebooted where that was asked for. */
export const maintenance: Phase = {
  advance: eachNode(advance),
  waitsFor: (run) =>
    `Ready for maintenance. The roll goes on when it ${endsWithReboot(run) ? "has rebooted or " : ""}is marked done.`,
  end(run, node) {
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
