import { randomUUID } from "node:crypto";
import type { Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { SimulatedCluster } from "@/lib/simulation/simulated-cluster";
import type { Cluster } from "./cluster";

/** Slow enough to watch, and varied, but nobody wants to rehearse a real grace period. */
const timing = {
  startMs: (pod: Pod): number => 1500 + (pod.key.length % 5) * 300,
  stopMs: (pod: Pod): number => 600 + (pod.key.length % 3) * 300,
};

/** The simulated cluster on the real clock. It stands still until the first step, so previews see a snapshot as it was taken. */
export function openRehearsal(context: string, state: ClusterState): Cluster {
  let simulation: SimulatedCluster | undefined;
  let timer: NodeJS.Timeout | undefined;

  const keepTime = (cluster: SimulatedCluster): void => {
    cluster.advanceTo(Math.max(cluster.now, Date.now()));
    clearTimeout(timer);
    const next = cluster.nextAt();
    if (next !== undefined) timer = setTimeout(keepTime, Math.min(next - Date.now(), 60_000), cluster);
  };

  return {
    context,
    uid: randomUUID(),
    state,
    get health() {
      return { stale: false, reason: null, syncedAt: Date.now() };
    },
    subscribe: (listener) => state.subscribe(listener),
    async send(step) {
      simulation ??= new SimulatedCluster(state, { now: Date.now(), timing });
      keepTime(simulation);
      const result = simulation.send(step);
      keepTime(simulation);
      return result;
    },
    resync() {},
    close: () => clearTimeout(timer),
  };
}
