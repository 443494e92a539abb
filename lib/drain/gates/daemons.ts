import { listed } from "@/lib/api/common";
import type { Pod } from "@/lib/cluster/objects";
import { isServing } from "@/lib/cluster/pods";
import { builtInKind, controllerOf } from "@/lib/cluster/workloads";
import { wantsNode } from "@/lib/scheduler/filters/node-affinity";
import type { NodeBaseline } from "../events";
import { daemonName, daemonsOn, startOf } from "./baseline";
import type { Moment, ReturnedNode, ReturnGate } from "./gate";

type Daemon = NodeBaseline["daemons"][number];

/** After a reboot the API server keeps a pod's old status until the new kubelet reports that it has restarted. */
function isFromEarlierBoot(pod: Pod, daemon: Daemon, { node, before, live }: ReturnedNode): boolean {
  const atCordon = before.versions ? [{ bootId: before.versions.bootId ?? undefined, starts: [daemon.start] }] : [];
  return [...atCordon, ...node.statuses].some(
    ({ bootId, starts }) => bootId !== live.bootId && starts.includes(startOf(pod)),
  );
}

/** Not if its DaemonSet has been deleted, or has been narrowed to other nodes. A node that lost a label is no excuse. */
function isStillWanted({ state }: Moment, daemon: Daemon, { node, before, live }: ReturnedNode): boolean {
  const kind = daemon.owner && builtInKind(daemon.owner);
  if (!kind || state.gaps.has(kind)) return true;
  const controller = controllerOf(state, daemon);
  if (!controller || controller.deletedAt !== undefined) return false;
  const asBefore = live.uid === node.uid && wantsNode(controller.template, { ...live, labels: before.labels });
  return asBefore || wantsNode(controller.template, live);
}

function troubleOf(input: Moment, daemon: Daemon, pods: readonly Pod[], returned: ReturnedNode): string | undefined {
  const { live } = returned;
  const serving = pods.find(isServing);
  if (serving && isFromEarlierBoot(serving, daemon, returned)) return "has not reported since the reboot";
  if (serving) {
    const controller = controllerOf(input.state, serving);
    const seconds = controller && "minReadySeconds" in controller ? controller.minReadySeconds : 0;
    const { readyAt = 0 } = serving;
    const since = readyAt > input.now ? returned.watchedSince : readyAt;
    return seconds === 0 || input.reached(since + seconds * 1000)
      ? undefined
      : `has not been Ready for ${seconds}s yet`;
  }
  if (!isStillWanted(input, daemon, returned)) return undefined;
  const [pod] = pods;
  if (pod) return pod.trouble ? `is in ${pod.trouble}` : "is not Ready";
  // It is asked about again after the uncordon.
  return live.unschedulable && !daemon.toleratesCordon ? undefined : "has no pod";
}

/** The daemon and static pods that were Ready before. */
export const daemons: ReturnGate = {
  name: "daemons",
  applies: (_, { before }) => before.daemons.length > 0,
  problem(input, returned) {
    const { before, live } = returned;
    const pods = daemonsOn(input.state, live.name);
    const troubles = before.daemons.flatMap((daemon) => {
      const trouble = troubleOf(
        input,
        daemon,
        pods.filter((pod) => daemonName(pod) === daemon.name),
        returned,
      );
      return trouble ? `${daemon.name} ${trouble}` : [];
    });
    return troubles.length > 0 ? `On ${live.name}, ${listed(troubles.sort())}.` : undefined;
  },
};
