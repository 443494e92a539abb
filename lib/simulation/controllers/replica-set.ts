import { where } from "@/lib/cluster/indexes";
import { byKey, keyOf, type Pod, type ReplicaSet, type ReplicationController } from "@/lib/cluster/objects";
import { isActive, podWith } from "@/lib/cluster/pods";
import { podOf } from "@/lib/cluster/replacement";
import type { ClusterState } from "@/lib/cluster/state";
import { subset } from "@/lib/cluster/subsets";
import type { Sync } from "./sync";

type Replicator = ReplicaSet | ReplicationController;

export const replicasOf = (state: ClusterState, set: Replicator): readonly Pod[] =>
  subset(state.find("Pod", where.owner(set.uid)), isActive);

const progress = (pod: Pod): number =>
  Number(pod.node !== undefined) + Number(pod.phase === "Running") + Number(pod.ready);

/** The pods that have come least far go first, then the newest. */
export const byExpendability = (a: Pod, b: Pod): number =>
  progress(a) - progress(b) || b.createdAt - a.createdAt || byKey(a, b);

export function shedSurplus({ world }: Sync, set: Replicator): void {
  const pods = replicasOf(world.state, set);
  if (pods.length <= set.replicas) return;
  for (const pod of pods.toSorted(byExpendability).slice(0, pods.length - set.replicas)) world.deletePod(pod, "rolled");
}

/**
 * Creates the missing replicas, which does not wait for the old pods to stop. Each stands for one of `predecessors`,
 * and the rest of those are returned.
 */
export function fillUp({ world, vacancies }: Sync, set: Replicator, predecessors: readonly Pod[]): Pod[] {
  const { state } = world;
  const pods = replicasOf(state, set);
  const isOwn = (pod: Pod): boolean => pod.owner?.uid === set.uid;
  const waiting = predecessors.toSorted((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
  let like: { model?: Pod; pod: Pod } | undefined;
  let first: Pod | undefined;
  for (let count = pods.length; count < set.replicas; count++) {
    const replaces = waiting.shift();
    const model = replaces && isOwn(replaces) ? replaces : ((first ??= pods.toSorted(byKey)[0]) ?? replaces);
    const name = world.generateName("Pod", set);
    // Replicas of one model share their spec and labels, by which the scheduler sees that they are alike.
    if (!like || like.model !== model) like = { model, pod: podOf(state, set, name, model) };
    vacancies.fill(podWith(like.pod, { name, key: keyOf(set.namespace, name) }), replaces);
  }
  return waiting;
}

export function syncReplicas(sync: Sync, set: Replicator): void {
  shedSurplus(sync, set);
  sync.vacancies.close({ reason: "not-wanted" }, fillUp(sync, set, sync.vacancies.pods));
}
