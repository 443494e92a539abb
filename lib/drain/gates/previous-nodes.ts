import type { PolicyInput } from "../policy-input";
import type { NodeProgress } from "../run";
import { unwaived, type Gate } from "./gate";
import { askReturnGates } from "./returned";

const previousOf = ({ run }: PolicyInput): NodeProgress[] =>
  run.batches
    .map((batch) => batch.filter(({ phase, after }) => phase === "done" && after))
    .findLast((done) => done.length > 0) ?? [];

/** They may have been back for a whole night. One that has been removed since is the next preview's concern. */
export const previousNodes: Gate<NodeProgress> = {
  name: "previous-nodes",
  applies: (input) => input.run.plan.options.roll && previousOf(input).length > 0,
  problem(input) {
    const problems = previousOf(input).flatMap((node) => {
      const { name, uid } = node.successor ?? node;
      const live = input.state.get("Node", name);
      return live?.uid === uid ? unwaived(node, askReturnGates(input, node, live)) : [];
    });
    return problems.join(" ") || undefined;
  },
};
