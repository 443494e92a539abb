import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { where } from "@/lib/cluster/indexes";
import { byKey, type Deployment, type ReplicaSet } from "@/lib/cluster/objects";
import type { Controller } from "@/lib/cluster/owners/owner";
import { isFinished } from "@/lib/cluster/pods";
import { scaled } from "@/lib/cluster/quantity";
import type { ClusterState } from "@/lib/cluster/state";
import { sum } from "@/lib/scheduler/plugin";
import { byExpendability, fillUp, replicasOf, shedSurplus } from "./replica-set";
import { isAvailable, type Sync } from "./sync";

type Rolling = Extract<Deployment["strategy"], { type: "RollingUpdate" }>;
/** The replicas that each ReplicaSet is to have. */
type Sizes = Map<ReplicaSet, number>;

export const revisionNumber = (set: ReplicaSet): number => Number(set.annotations[ANNOTATIONS.revision] ?? 0);

/** Oldest revision first. The last one has the Deployment's template, unless that was changed while paused. */
export const revisionsOf = (state: ClusterState, deployment: Controller): ReplicaSet[] =>
  state
    .find("ReplicaSet", where.owner(deployment.uid))
    .toSorted(
      (a, b) =>
        revisionNumber(a) - revisionNumber(b) || a.replicas - b.replicas || a.createdAt - b.createdAt || byKey(a, b),
    );

export function syncDeployment(sync: Sync, deployment: Deployment): void {
  const { world, vacancies } = sync;
  if (!deployment.paused) rollOut(sync, deployment);
  const sets = revisionsOf(world.state, deployment);
  for (const set of sets) shedSurplus(sync, set);

  const [newest, old] = [sets.at(-1), sets.slice(0, -1)];
  let unfilled = vacancies.pods;
  for (const set of old) {
    const own = unfilled.filter(({ owner }) => owner?.uid === set.uid);
    unfilled = [...unfilled.filter((pod) => !own.includes(pod)), ...fillUp(sync, set, own)];
  }
  // A pod that a rollout adds stands for the old pod that will go next.
  const doomed = old.flatMap((set) => replicasOf(world.state, set)).filter((pod) => !vacancies.hasSuccessor(pod));
  if (newest) unfilled = fillUp(sync, newest, [...unfilled, ...doomed.sort(byExpendability)]);
  const isRecreating = deployment.strategy.type === "Recreate" && newest?.replicas === 0 && deployment.replicas > 0;
  if (!isRecreating) vacancies.close({ reason: "not-wanted" }, unfilled);
}

function rollOut(sync: Sync, deployment: Deployment): void {
  const { state } = sync.world;
  const old = revisionsOf(state, deployment);
  const newest = old.pop();
  if (!newest) return;
  const sizes: Sizes = new Map([...old, newest].map((set) => [set, set.replicas]));
  if (deployment.strategy.type === "Recreate") {
    for (const set of old) sizes.set(set, 0);
    if (old.every(({ uid }) => state.find("Pod", where.owner(uid)).every(isFinished)))
      sizes.set(newest, deployment.replicas);
  } else roll(sync, deployment, deployment.strategy, newest, sizes);
  for (const [set, replicas] of sizes) if (replicas !== set.replicas) state.put({ ...set, replicas });
}

/** Grows the newest set as far as the surge allows, and shrinks the old ones as far as availability does. */
function roll(sync: Sync, deployment: Deployment, strategy: Rolling, newest: ReplicaSet, sizes: Sizes): void {
  const { replicas } = deployment;
  const surge = scaled(strategy.maxSurge, replicas, Math.ceil);
  const unavailable = scaled(strategy.maxUnavailable, replicas, Math.floor) || (surge === 0 ? 1 : 0);
  const floor = Math.max(0, replicas - unavailable);
  const sizeOf = (set: ReplicaSet): number => sizes.get(set) ?? 0;
  const total = (): number => sum([...sizes.values()]);
  const availableIn = (set: ReplicaSet): number =>
    Math.min(sizeOf(set), replicasOf(sync.world.state, set).filter((pod) => isAvailable(sync, pod, deployment)).length);
  const grow = (): void =>
    void sizes.set(newest, Math.min(replicas, sizeOf(newest) + Math.max(0, replicas + surge - total())));
  const old = [...sizes.keys()].filter((set) => set !== newest && set.replicas > 0);
  const shrink = (most: number, spare: (set: ReplicaSet) => number): void => {
    for (const set of old) {
      const cut = Math.max(0, Math.min(most, spare(set)));
      sizes.set(set, sizeOf(set) - cut);
      most -= cut;
    }
  };

  grow();
  if (old.length === 0) return;
  const slack = total() - floor - (sizeOf(newest) - availableIn(newest));
  if (slack <= 0) return;
  shrink(slack, (set) => sizeOf(set) - availableIn(set));
  shrink(sum([newest, ...old].map(availableIn)) - floor, sizeOf);
  grow();
}
