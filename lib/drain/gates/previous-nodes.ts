import { listed } from "@/lib/api/common";
import { beatsSince, hasStopped } from "@/lib/cluster/heartbeats";
import type { Node } from "@/lib/cluster/objects";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress, Run } from "../run";
import { askGates, unwaived, type Gate } from "./gate";
import { ready } from "./ready";
import { askReturnGates } from "./returned";

const isBack = ({ phase, after }: NodeProgress): boolean => phase === "done" && after !== undefined;

/** The nodes that the roll has finished. One that has been removed since is the next preview's concern. */
export const finishedNodes = ({ state, run }: PolicyInput): { node: NodeProgress; live: Node }[] =>
  [...run.nodes.values()].filter(isBack).flatMap((node) => {
    const { name, uid } = node.successor ?? node;
    const live = state.get("Node", name);
    return live?.uid === uid ? [{ node, live }] : [];
  });

const lastStepOf = (run: Run): NodeProgress[] => run.batches.findLast((batch) => batch.some(isBack)) ?? [];

/**
 * A finished node can go down late, as after `shutdown -r +1`, and still read Ready. So each has to renew its Lease
 * once more, and those of the last step have to pass all their gates still.
 */
export const previousNodes: Gate<NodeProgress> = {
  name: "previous-nodes",
  applies: ({ run }) => run.plan.options.roll && lastStepOf(run).length > 0,
  problem(input, next) {
    const { state, run, now } = input;
    const [finished, lastStep] = [finishedNodes(input), lastStepOf(run)];
    const problems = finished.flatMap(({ node, live }) =>
      unwaived(node, lastStep.includes(node) ? askReturnGates(input, node, live) : askGates(input, [ready], { live })),
    );
    if (problems.length > 0) return problems.join(" ");
    const since = Math.max(run.activeSince, run.lastNodeEndedAt ?? 0, next.emptyAt ?? 0);
    const unheard = finished.filter(({ node, live }) => {
      const lease = state.heartbeats.lease(live.name);
      if (lease.unreadable || node.gates.get("kubelet")?.waivedBy) return false;
      return beatsSince(lease, since) === 0 || hasStopped(lease, now);
    });
    const names = listed(unheard.map(({ live }) => live.name));
    return unheard.length > 0 ? `No new renewal of a Lease shows ${names} to be still up.` : undefined;
  },
};
