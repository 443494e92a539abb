import { randomUUID } from "node:crypto";
import type { JobRef, Step, StepResult } from "@/lib/api/steps";
import type { ClusterObject } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { convert } from "@/lib/kube/objects/convert";
import { jobs } from "@/lib/kube/objects/jobs";
import { refusalFor } from "@/lib/kube/refusals";
import { yieldIfBusy } from "@/lib/kube/time-slice";
import { simulatedHeartbeats } from "@/lib/simulation/heartbeats";
import { SimulatedCluster } from "@/lib/simulation/simulated-cluster";
import { estimatedTiming, type Timing } from "@/lib/simulation/timing";
import type { Cluster } from "./cluster";

const LONGEST_START_MS = 6000;
const LONGEST_STOP_MS = 2000;
/** The simulation falls behind the clock rather than keep the process to itself for longer. */
const SLICE_MS = 10;

/** The preview's estimates, cut short: nobody wants to rehearse a whole grace period. */
function rehearsalTiming(state: ClusterState): Timing {
  const estimate = estimatedTiming(state);
  return {
    startMs: (pod) => Math.min(estimate.startMs(pod), LONGEST_START_MS),
    stopMs: (pod) => Math.min(estimate.stopMs(pod), LONGEST_STOP_MS),
  };
}

/** A snapshot holds no CronJobs, so a rehearsal's Job succeeds at once, and does nothing to its node. */
const succeededJob = (metadata: JobRef): ClusterObject =>
  convert(jobs, { metadata, status: { succeeded: 1, conditions: [{ type: "Complete", status: "True" }] } });

/** The simulated cluster on the real clock. It stands still until the first step, so previews see a snapshot as it was taken. */
export function openRehearsal(context: string, state: ClusterState): Cluster {
  let simulation: SimulatedCluster | undefined;
  let timer: NodeJS.Timeout | undefined;
  let lastSent: Promise<unknown> = Promise.resolve();
  const heartbeats = simulatedHeartbeats(state, Date.now);

  const keepTime = (cluster: SimulatedCluster): void => {
    const sliceEnd = performance.now() + SLICE_MS;
    for (const _ of cluster.advancing(Date.now())) if (performance.now() > sliceEnd) break;
    clearTimeout(timer);
    const next = cluster.nextAt();
    if (next !== undefined) timer = setTimeout(keepTime, Math.min(next - Date.now(), 60_000), cluster);
  };

  async function carryOut(step: Step, signal: AbortSignal): Promise<StepResult> {
    await yieldIfBusy();
    if (signal.aborted) return { outcome: "refused", ...refusalFor(signal.reason) };
    simulation ??= new SimulatedCluster(state, {
      now: Date.now(),
      timing: rehearsalTiming(state),
      nodeStartMs: LONGEST_START_MS,
    });
    // The simulation's clock stands still while nothing happens, and kubelets do not.
    state.heartbeats = heartbeats;
    keepTime(simulation);
    const result = simulation.send(step);
    if (step.action === "create-job") state.put(succeededJob(step.job));
    keepTime(simulation);
    return result;
  }

  return {
    context,
    uid: randomUUID(),
    state,
    get health() {
      return { stale: false, reason: null, syncedAt: Date.now() };
    },
    subscribe: (listener) => state.subscribe(listener),
    onHeartbeats: () => () => {},
    // One after the other, so that thousands of steps at once do not hold up the server.
    send(step, signal) {
      const result = lastSent.then(() => carryOut(step, signal));
      lastSent = result;
      return result;
    },
    resync() {},
    close: () => clearTimeout(timer),
  };
}
