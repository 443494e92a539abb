import { failingGates, problemsOf } from "../gates/gate";
import { checkHealth, SIGNS_OF_LIFE } from "../nodes/health";
import { eachNode, moveOn, nodeDeadline, type Phase } from "./phase";

/** Until the node, or a successor, is Ready and its kubelet has been heard from. */
export const returning: Phase = {
  advance: eachNode((input, node) => {
    const news = checkHealth(input, node);
    const isAbsent = failingGates(node).some(({ name }) => SIGNS_OF_LIFE.includes(name));
    return news.length > 0 || isAbsent ? news : moveOn(input.run, node, { message: node.message });
  }),
  waitsFor: (_, node) => problemsOf(node) || "Waiting to see that it is Ready.",
  end: (run, node) => nodeDeadline(run, node, node.dueSince ?? node.phaseAt, "It was not back"),
};
