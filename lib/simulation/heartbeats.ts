import type { Heartbeat, Heartbeats } from "@/lib/cluster/heartbeats";
import type { ClusterState } from "@/lib/cluster/state";

/** Every kubelet that is not silent has just been heard twice, so that a simulation spends no time on waiting for it. */
export function simulatedHeartbeats(state: ClusterState, now: () => number): Heartbeats {
  const of = (node: string): Heartbeat => ({
    watchedSince: now(),
    patienceMs: Infinity,
    ...(state.get("Node", node)?.ready === "Unknown"
      ? { beats: [], unchanged: { from: -Infinity, to: now() } }
      : { beats: [now(), now()] }),
  });
  return { lease: of, status: of };
}
