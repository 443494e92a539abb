import { beatsSince, hasStopped } from "@/lib/cluster/heartbeats";
import type { ReturnGate } from "./gate";

/** One renewal may have been on its way when the maintenance ended. */
const RENEWALS = 2;

/** Ready describes the past. A node is back only once its kubelet has shown itself since the end of its maintenance. */
export const kubelet: ReturnGate = {
  name: "kubelet",
  problem({ state, now }, { node, live }) {
    const lease = state.heartbeats.lease(live.name);
    if (hasStopped(lease, now)) return `${live.name} is not renewing its Lease.`;
    const { lastStatus } = node;
    if (!lastStatus || node.releasedAt !== undefined || live.uid !== node.uid) return undefined;
    if (live.bootId && live.bootId !== lastStatus.bootId) return undefined;
    const silent = `${live.name} has not been heard from since its maintenance`;
    if (!lease.unreadable)
      return beatsSince(lease, lastStatus.at) < RENEWALS
        ? `${silent}: that takes a new boot ID, or two renewals of its Lease.`
        : undefined;
    const hasRebooted = live.bootId && live.bootId !== node.bootId;
    return hasRebooted || beatsSince(state.heartbeats.status(live.name), lastStatus.at) > 0
      ? undefined
      : `${silent}. Since ${lease.unreadable}, that takes a new boot ID, or its next status report, which can be 5 minutes away.`;
  },
};
