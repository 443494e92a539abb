import type { Pod } from "@/lib/cluster/objects";
import { isDaemon, isFinished, isTerminating, podsOn, podWith } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { hasDeadline, lostAt } from "@/lib/drain/deadline";
import { selectPods } from "@/lib/drain/pods/selection";
import type { Run } from "@/lib/drain/run";
import type { Lateness } from "../outcomes/moves";
import type { Question } from "../scenario";
import type { SimulatedRun } from "./simulated-run";

/** A node that has failed takes no pod, and holds none back. */
export function fail(state: ClusterState, nodes: readonly string[]): void {
  for (const node of nodes.flatMap((name) => state.get("Node", name) ?? [])) {
    state.put({ ...node, allocatable: { ...node.allocatable, pods: 0 } });
    for (const pod of podsOn(state, node.name))
      if (pod.finalizers.length > 0) state.put(podWith(pod, { finalizers: [] }));
  }
}

/** Kubernetes may not have missed them yet. */
export function switchOff(state: ClusterState, nodes: readonly string[]): void {
  for (const node of nodes.flatMap((name) => state.get("Node", name) ?? [])) state.put({ ...node, ready: "Unknown" });
}

function lateness(run: Run, pod: Pod): Lateness {
  if (isTerminating(pod)) return { evicted: true, why: "It is still stopping then." };
  const progress = run.pods.get(pod.uid);
  if (!progress) return { evicted: false, why: "The run lets it finish, and cannot tell when it will." };
  return { evicted: false, why: progress.wait?.message ?? "Its replacement is not Ready by then." };
}

/** Plays a deadline as the loss of what the drain has not got off the nodes by then, and returns those pods by UID. */
export function* loseAtDeadline(
  { state, options, config }: Question,
  { cluster, run }: SimulatedRun,
): Generator<void, Map<string, Lateness>> {
  // One that is unreachable is lost already.
  const nodes = hasDeadline(run)
    ? [...run.nodes.keys()].filter((name) => cluster.state.get("Node", name)?.ready !== "Unknown")
    : [];
  const choices = nodes.flatMap((node) => selectPods(state, node, options, config.now));
  const staying = new Set(choices.flatMap(({ pod, stays }) => (stays ? pod.uid : [])));
  const left = (): Pod[] =>
    nodes
      .flatMap((node) => podsOn(cluster.state, node))
      .filter((pod) => !isFinished(pod) && !isDaemon(pod) && !staying.has(pod.uid));
  if (left().length === 0) return new Map();
  yield* cluster.advancing(lostAt(run));
  const lost = left();
  const reasons = new Map(lost.map((pod) => [pod.uid, lateness(run, pod)]));
  fail(cluster.state, nodes);
  for (const pod of lost) cluster.collect(pod);
  return reasons;
}
