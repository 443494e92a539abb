import { claim, isOurs, liveNode, noteOf, patchFailure, rivalOf } from "./claims";
import type { Happening } from "./events";
import type { Moment } from "./moment";
import { currentBatch, type NodeProgress } from "./run";

/** A drain's nodes stay cordoned to its end, a roll's until their maintenance is over. */
const shouldBeHeld = ({ run }: Moment, { phase }: NodeProgress): boolean =>
  phase === "waiting" ||
  phase === "draining" ||
  phase === "maintenance" ||
  (phase === "done" && !run.plan.options.roll);

/** A failed node pauses a roll, since the next one may depend on its capacity. A drain goes on with the others. */
export function failNode({ run }: Pick<Moment, "run">, node: string, message: string): Happening[] {
  const failed: Happening = { type: "node-phase", node, phase: "failed", message };
  return run.plan.options.roll
    ? [failed, { type: "paused", message: `${node}: ${message} Retry it or skip it.` }]
    : [failed];
}

/** Notices the run's own cordons, and what others have done to its nodes. */
export function watchCordons(moment: Moment): Happening[] {
  return currentBatch(moment.run).flatMap((node): Happening[] => {
    if (!shouldBeHeld(moment, node)) return [];
    const live = liveNode(moment, node);
    if (!live) return noticeDeletion(moment, node);
    const rival = rivalOf(moment, live, node.held);
    if (rival) return failNode(moment, node.name, `Run ${rival.run} of ${rival.by} has claimed it.`);
    const ours = isOurs(moment, live);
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

function noticeDeletion({ run }: Moment, node: NodeProgress): Happening[] {
  if (node.phase !== "waiting" && node.phase !== "draining") return [];
  const phase = run.plan.options.roll && node.phase === "draining" ? "returning" : "done";
  // Its pods are followed first, so that their workloads are still waited for.
  if (node.phase === "waiting" && node.pods) return [{ type: "node-phase", node: node.name, phase: "draining" }];
  return [{ type: "node-phase", node: node.name, phase, message: "The node was deleted." }];
}

/** The current nodes that exist and still lack the run's cordon. */
export const uncordonedNodes = (moment: Moment): NodeProgress[] =>
  currentBatch(moment.run).filter((node) => !node.held && shouldBeHeld(moment, node) && liveNode(moment, node));

export function cordon(moment: Moment, node: NodeProgress): Happening[] {
  const failure = patchFailure(moment, node);
  if (failure) return failNode(moment, node.name, `It could not be cordoned, so it was not drained: ${failure}`);
  const live = liveNode(moment, node);
  return live ? claim(moment, live) : [];
}
