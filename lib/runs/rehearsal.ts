import { randomUUID } from "node:crypto";
import type { ClusterState } from "@/lib/cluster/state";
import { SimulatedCluster } from "@/lib/simulation/simulated-cluster";
import { estimatedTiming, type Timing } from "@/lib/simulation/timing";
import type { Cluster } from "./cluster";

const LONGEST_START_MS = 6000;
const LONGEST_STOP_MS = 2000;

/** The preview's estimates, cut short: nobody wants to rehearse a whole grace period. */
function rehearsalTiming(state: ClusterState): Timing {
  const estimate = estimatedTiming(state);
  return {
    startMs: (pod) => Math.min(estimate.startMs(pod), LONGEST_START_MS),
    stopMs: (pod) => Math.min(estimate.stopMs(pod), LONGEST_STOP_MS),
  };
}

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
      simulation ??= new SimulatedCluster(state, { now: Date.now(), timing: rehearsalTiming(state) });
      keepTime(simulation);
      const result = simulation.send(step);
      keepTime(simulation);
      return result;
    },
    resync() {},
    close: () => clearTimeout(timer),
  };
}
