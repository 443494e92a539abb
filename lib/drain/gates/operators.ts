import { operatorOf, whyUnhealthy } from "@/lib/cluster/operators/list";
import { isServing, podsOn } from "@/lib/cluster/pods";
import type { NodeProgress } from "../run";
import type { Gate } from "./gate";

/** A member that is Ready again may still be catching up, and only its operator knows. */
export const operators: Gate<NodeProgress> = {
  name: "operators",
  applies: ({ state, run }, node) =>
    run.plan.options.roll &&
    run.plan.options.pace === "careful" &&
    run.lastNodeEndedAt !== undefined &&
    (node.gates.has("operators") || podsOn(state, node.name).some(operatorOf)),
  problem({ state }, node) {
    const problems = podsOn(state, node.name).flatMap((pod) => (isServing(pod) && whyUnhealthy(state, pod)) || []);
    return problems.sort()[0]?.concat(".");
  },
};
