import type { Step } from "@/lib/api/steps";
import type { ClusterObject } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { HeartbeatPoller, LEASES, STATUS_REPORTS } from "@/lib/kube/cache/heartbeats";
import { Warnings } from "@/lib/kube/cache/warnings";
import type { Connection } from "@/lib/kube/connection";
import { sendStep } from "@/lib/kube/send-step";
import { WatchCache } from "@/lib/kube/watch-cache";
import type { Cluster } from "./cluster";

/** How long the cache gets to show a change that the API server has accepted. */
const LAG_MS = 5000;

/** The cached object that has to change if the step is carried out. */
function targetOf(state: ClusterState, step: Step): ClusterObject | undefined {
  if (step.action === "patch-node") return state.get("Node", step.node);
  if (step.action === "surge") return state.get("Deployment", step.deployment.key);
  if (step.action !== "evict" && step.action !== "delete") return undefined;
  const pod = state.get("Pod", step.pod.key);
  return pod?.uid === step.pod.uid && pod.deletedAt === undefined ? pod : undefined;
}

export async function openLiveCluster(
  connection: Connection,
  options: { chunkSize?: number; signal: AbortSignal },
): Promise<Cluster> {
  const cache = await WatchCache.start(connection, options);
  const { state } = cache;
  const warnings = new Warnings(connection, state);
  const heartbeatListeners = new Set<() => void>();
  const onPoll = (): void => heartbeatListeners.forEach((listener) => listener());
  const leases = new HeartbeatPoller(connection, LEASES, onPoll);
  const reports = new HeartbeatPoller(connection, STATUS_REPORTS, onPoll);
  state.heartbeats = { lease: (node) => leases.of(node), status: (node) => reports.of(node) };

  /** A watch can stall without closing. The run's own writes show that sooner than the watchdog does. */
  const expectChange = (object: ClusterObject): void => {
    const check = (): void => {
      if (state.get(object.kind, object.key) === object && !cache.health.stale) cache.resync(object.kind);
    };
    setTimeout(check, LAG_MS).unref();
  };

  return {
    context: connection.context,
    connection,
    state,
    get uid() {
      // A cluster has no UID of its own. That of kube-system, which cannot be deleted, serves as one.
      return state.get("Namespace", "kube-system")?.uid ?? connection.server;
    },
    get health() {
      return cache.health;
    },
    subscribe(listener) {
      const stops = [state.subscribe(listener), cache.onHealth(listener)];
      return () => stops.forEach((stop) => stop());
    },
    onHeartbeats(listener) {
      heartbeatListeners.add(listener);
      return () => heartbeatListeners.delete(listener);
    },
    async send(step, signal) {
      if ("pod" in step) warnings.follow(step.pod);
      const target = targetOf(state, step);
      const result = await sendStep(connection, step, signal);
      if (target && (result.outcome !== "refused" || result.cause === "conflict")) expectChange(target);
      return result;
    },
    resync: (kind) => cache.resync(kind),
    close() {
      for (const reader of [warnings, leases, reports, cache]) reader.stop();
    },
  };
}
