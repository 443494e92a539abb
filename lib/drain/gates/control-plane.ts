import { listed } from "@/lib/api/common";
import { runsControlPlane, unhealthyMembers } from "@/lib/cluster/control-plane";
import type { PolicyInput } from "../policy-input";
import { isAway, type NodeProgress } from "../run";
import type { Gate } from "./gate";

function isMember({ state }: PolicyInput, { name, before }: NodeProgress): boolean {
  const node = state.get("Node", name);
  return node ? runsControlPlane(state, node) : before?.controlPlane === true;
}

/** With two members away, or one away and one sick, etcd loses its quorum. */
export const controlPlane: Gate<NodeProgress> = {
  name: "control-plane",
  applies: (input, node) => input.run.plan.options.roll && isMember(input, node),
  problem(input, node) {
    const away = [...input.run.nodes.values()].filter(
      (other) => other !== node && isAway(other) && isMember(input, other),
    );
    const problems = [
      ...away.map(({ name }) => `${name} is not back from its maintenance`),
      ...unhealthyMembers(
        input.state,
        [node, ...away].map(({ name }) => name),
      ).map(({ problem }) => problem),
    ];
    return problems.length > 0 ? `The control plane has no member to spare: ${listed(problems.sort())}.` : undefined;
  },
};
