import { say } from "@/lib/api/message";
import { modelName } from "@/lib/cluster/new-nodes";
import { describeGroup } from "@/lib/cluster/node-groups/list";
import { workloadName } from "@/lib/cluster/workloads";
import { nodeNeedsOf } from "../outcomes/node-needs";
import { podsNamed, roughDuration } from "./phrases";
import type { Rule } from "./rule";

/** An outcome that depends on a new node is always told as that. */
export const newNode: Rule = (breaches, simulation) =>
  nodeNeedsOf(simulation).map(({ workload, about, target, group, serves, isDownWithout }) => {
    const name = workloadName(workload);
    const seconds = simulation.options.recoveryTimeoutSeconds;
    const without = isDownWithout
      ? "stays down"
      : `${serves ? "keeps serving" : "is no worse off"}, but the drain does not succeed`;
    const isLate = group.startMs > seconds * 1000;
    return {
      code: group.confirmed ? "new-node" : "needs-new-node",
      cause: isDownWithout ? "down" : "serving",
      title: say`${podsNamed(about)} will need a new node.`,
      detail: say`No node has room, and ${group.autoscaler} ${group.confirmed ? "should" : "may"} add one like ${{ node: modelName(target) }}, in ${roughDuration(group.startMs)}. ${describeGroup(group)} If the node never comes, ${name} ${without}.${isLate && say` The run waits only ${{ seconds }} for it.`}`,
      remedy: group.confirmed
        ? "To depend on no autoscaler, add the node first."
        : "Add the node first. If the autoscaler does grow that pool, start Sluice with --autoscaled POOL=MAX.",
      explains: breaches.of("needs-node").filter((need) => need.workload.uid === workload.uid),
      about,
    };
  });
