import type { RunEvent } from "../events";
import { failingGates, problemsOf } from "../gates/gate";
import { isOurs, isPatchUnseen, liveNode, patchFailure, release } from "../nodes/claims";
import { failNode } from "../nodes/cordons";
import { checkHealth } from "../nodes/health";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress } from "../run";
import { eachNode, moveOn, nodeDeadline, type Phase } from "./phase";

/** A kubelet that has been heard from has reported its versions, and no wait changes them. */
function failOnVersion(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const failing = failingGates(node);
  const problem = failing.find(({ name }) => name === "versions")?.problem;
  return problem && !failing.some(({ name }) => name === "kubelet") ? failNode(input, node.name, problem) : [];
}

function uncordon(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const live = liveNode(input, node);
  if (live && isOurs(input, live)) {
    const failure = patchFailure(input, node);
    return failure
      ? failNode(input, node.name, `It could not be uncordoned: ${failure}`)
      : release(input, node, live, true);
  }
  if (live && isPatchUnseen(input, live)) return [];
  return [
    { type: "node-released", node: node.name, cordoned: input.state.get("Node", node.name)?.unschedulable ?? false },
  ];
}

function advance(input: PolicyInput, node: NodeProgress): RunEvent[] {
  if (node.releasedAt !== undefined) return moveOn(input.run, node, { message: node.message });
  const news = checkHealth(input, node);
  if (news.length > 0) return news;
  return failingGates(node).length > 0 ? failOnVersion(input, node) : uncordon(input, node);
}

/** Until the node has passed its gates, and is uncordoned. */
export const verifying: Phase = {
  advance: eachNode(advance),
  waitsFor: (_, node) => problemsOf(node) || "Uncordoning it.",
  end: (run, node) =>
    // A patch has its own limit of tries.
    failingGates(node).length > 0
      ? nodeDeadline(
          run,
          node,
          node.dueSince ?? node.phaseAt,
          node.relapsed
            ? "It turned unhealthy after its uncordon, was cordoned again, and did not recover"
            : "It was not healthy",
        )
      : "a time that is set",
};
