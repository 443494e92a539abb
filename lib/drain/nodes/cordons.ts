import type { NodePhase } from "@/lib/api/runs";
import { noteOf } from "@/lib/cluster/cordon-note";
import type { RunEvent } from "../events";
import { failingGates } from "../gates/gate";
import type { PolicyInput } from "../policy-input";
import { currentBatch, type NodeProgress } from "../run";
import { claim, isOurs, liveNode, patchFailure, rivalOf } from "./claims";

const isReturning = ({ phase }: NodeProgress): boolean => phase === "returning" || phase === "verifying";

/** A drain's nodes stay cordoned to its end, a roll's until they have passed their gates. */
const shouldBeHeld = ({ run }: PolicyInput, node: NodeProgress): boolean =>
  ["waiting", "draining", "maintenance"].includes(node.phase) ||
  (isReturning(node) && node.releasedAt === undefined) ||
  (node.phase === "done" && !run.plan.options.roll);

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
    // A run with a deadline may take a node whose turn has not come here.
    if (rival && !node.held && input.beside.some(({ plan }) => plan.id === rival.run)) return [];
    if (rival) return failNode(input, node.name, `Run ${rival.run} of ${rival.by} has claimed it.`);
    const ours = isOurs(input, live);
    // The run's own uncordon takes its claim along, and kubectl's does not.
    if (!live.unschedulable && (ours || (node.held && !isReturning(node))) && !node.uncordoned) {
      const message = `Someone else uncordoned ${node.name}. Resuming cordons ${node.phase === "maintenance" ? "and drains " : ""}it again.`;
      return [
        { type: "node-uncordoned", node: node.name },
        { type: "paused", message },
      ];
    }
    if (node.uncordoned && node.phase === "maintenance")
      return [{ type: "drain-restarted", node: node.name, message: "It was uncordoned in its maintenance." }];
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
  return live && !rivalOf(input, live, false) ? claim(input, live) : [];
}

/** A daemon that does not tolerate the cordon can only start without it, so its node gets until the deadline. */
function hasRelapsed(node: NodeProgress): boolean {
  const isStarting = node.phase === "soaking" && node.before?.daemons.some(({ toleratesCordon }) => !toleratesCordon);
  return failingGates(node).some(({ name }) => name !== "soak" && !(name === "daemons" && isStarting));
}

/** A node that fails a gate after its uncordon takes no pods, even while the run is paused. */
export function cordonRelapsed(input: PolicyInput): RunEvent[] {
  return [...input.run.nodes.values()].flatMap((node): RunEvent[] => {
    const isInService = node.releasedAt !== undefined && node.phase !== "done" && node.phase !== "verifying";
    const live = isInService && liveNode(input, node);
    if (!live) return [];
    if (isOurs(input, live))
      return [{ type: "node-cordoned", node: node.name, wasCordoned: noteOf(live)?.wasCordoned ?? false }];
    return hasRelapsed(node) && !rivalOf(input, live, true) && !patchFailure(input, node) ? claim(input, live) : [];
  });
}
