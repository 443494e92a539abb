import type { ClusterState } from "@/lib/cluster/state";
import { SimulatedCluster } from "@/lib/simulation/simulated-cluster";
import { bindClaims } from "./claims";

export interface Settled<T> {
  state: ClusterState;
  now: number;
  result: T;
}

/** The cluster once its controllers and its scheduler have done all that `change` sets off. `state` stays as it is. */
export function* settledAfter<T>(
  state: ClusterState,
  settings: { now: number; seed?: number },
  change: (cluster: SimulatedCluster) => T,
): Generator<void, Settled<T>> {
  const cluster = new SimulatedCluster(state.fork(), settings);
  const result = change(cluster);
  yield* cluster.settling();
  // A fork of its own, which the simulation's actors do not listen to.
  const settled = cluster.state.fork();
  bindClaims(settled);
  return { state: settled, now: cluster.now, result };
}
