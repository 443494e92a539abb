import type { NodePhase } from "@/lib/api/runs";
import { noteOf } from "@/lib/cluster/cordon-note";
import type { RunEvent } from "../events";
import type { PolicyInput } from "../policy-input";
import { currentBatch, type NodeProgress } from "../run";
import { claim, isOurs, liveNode, patchFailure, rivalOf } from "./claims";

/** A drain's nodes stay cordoned to its end, a roll's until their maintenance is over. */
const shouldBeHeld = ({ run }: PolicyInput, { phase }: NodeProgress): boolean =>
  phase === "waiting" ||
  phase === "draining" ||
  phase === "maintenance" ||
  (phase === "done" && !run.plan.options.roll);

/** A failed node pauses a roll, since the next one may depend on its capacity. */
export const failRollNode = (node: string, message: string): RunEvent[] => [
  { type: "node-phase", node, phase: "failed", message },
  { type: "paused", message: `${node}: ${message} Retry it or skip it.` },
];

/** A drain goes on with its other nodes. */
export const failNode = ({ run }: Pick<PolicyInput, "run">, node: string, message: string): RunEvent[] =>
  run.plan.options.roll ? failRollNode(node, message) : [{ type: "node-phase", node, phase: "failed", message }];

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

function noticeDeletion({ state, run }: PolicyInput, node: NodeProgress): RunEvent[] {
  if (node.phase !== "waiting" && node.phase !== "draining") return [];
  const { roll } = run.plan.options;
  const enter = (phase: NodePhase, message?: string): RunEvent[] => [
    { type: "node-phase", node: node.name, phase, message },
  ];
  if (node.phase === "draining") return enter(roll ? "returning" : "done", "The node was deleted.");
  // Its pods are followed first, so that their workloads are still waited for.
  if (node.pods) return enter("draining");
  const namesake = roll && state.get("Node", node.name);
  return namesake
    ? [{ type: "node-registered", node: node.name, uid: namesake.uid }]
    : enter("done", "The node was deleted.");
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
