import type { RunEvent } from "../events";
import type { PolicyInput } from "../policy-input";
import { currentBatch, type NodeProgress } from "../run";
import { claim, isOurs, liveNode, noteOf, patchFailure, rivalOf } from "./claims";

/** A drain's nodes stay cordoned to its end, a roll's until their maintenance is over. */
const shouldBeHeld = ({ run }: PolicyInput, { phase }: NodeProgress): boolean =>
  phase === "waiting" ||
  phase === "draining" ||
  phase === "maintenance" ||
  (phase === "done" && !run.plan.options.roll);

/** A failed node pauses a roll, since the next one may depend on its capacity. A drain goes on with the others. */
export function failNode({ run }: Pick<PolicyInput, "run">, node: string, message: string): RunEvent[] {
  const failed: RunEvent = { type: "node-phase", node, phase: "failed", message };
  return run.plan.options.roll
    ? [failed, { type: "paused", message: `${node}: ${message} Retry it or skip it.` }]
    : [failed];
}

/** Notices the run's own cordons, and what others have done to its nodes. */
export function watchCordons(input: PolicyInput): RunEvent[] {
  return currentBatch(input.run).flatMap((node): RunEvent[] => {
    if (!shouldBeHeld(input, node)) return [];
    const live = liveNode(input, node);
    if (!live) return noticeDeletion(input, node);
    const rival = rivalOf(input, live, node.held);
    if (rival) return failNode(input, node.name, `Run ${rival.run} of ${rival.by} has claimed it.`);
    const ours = isOurs(input, live);
    if (!live.unschedulable && (node.held || ours) && !node.uncordoned) {
      const message = `Someone else uncordoned ${node.name}. Resuming cordons it again.`;
      return [
        { type: "node-uncordoned", node: node.name },
        { type: "paused", message },
      ];
    }
    if (node.held || !ours || !live.unschedulable) return [];
    return [{ type: "node-cordoned", node: node.name, wasCordoned: noteOf(live)?.wasCordoned ?? false }];
  });
}

function noticeDeletion({ run }: PolicyInput, node: NodeProgress): RunEvent[] {
  if (node.phase !== "waiting" && node.phase !== "draining") return [];
  const phase = run.plan.options.roll && node.phase === "draining" ? "returning" : "done";
  // Its pods are followed first, so that their workloads are still waited for.
  if (node.phase === "waiting" && node.pods) return [{ type: "node-phase", node: node.name, phase: "draining" }];
  return [{ type: "node-phase", node: node.name, phase, message: "The node was deleted." }];
}

/** The current nodes that exist and still lack the run's cordon. */
export const uncordonedNodes = (input: PolicyInput): NodeProgress[] =>
  currentBatch(input.run).filter((node) => !node.held && shouldBeHeld(input, node) && liveNode(input, node));

export function cordon(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const failure = patchFailure(input, node);
  if (failure) return failNode(input, node.name, `It could not be cordoned, so it was not drained: ${failure}`);
  const live = liveNode(input, node);
  return live ? claim(input, live) : [];
}
