import { where } from "@/lib/cluster/indexes";
import { CONTROLLER_KINDS, ownerFor } from "@/lib/cluster/owners/list";
import type { Controller } from "@/lib/cluster/owners/owner";
import type { ClusterState } from "@/lib/cluster/state";
import { revisionsOf } from "@/lib/simulation/controllers/deployment";
import { applyManifest, hasUnseenPods } from "./apply";
import { settledAfter } from "./settle";

/** No API server has seen it: its UID is the one that is made up for an object without any. */
const isManifest = ({ kind, key, uid }: Controller): boolean => uid === `${kind}:${key}`;

const hasContainers = ({ template }: Controller): boolean => template.spec.containers.length > 0;

/** A manifest that was appended to a dump has displaced its namesake, whose dependants still give that one's UID. */
function withLiveUid(state: ClusterState, controller: Controller): Controller {
  const { kind, name, namespace } = controller;
  const dependants = state.find(ownerFor(controller).hasRevisions ? "ReplicaSet" : "Pod", where.namespace(namespace));
  const owner = dependants.find(({ owner }) => owner?.kind === kind && owner.name === name)?.owner;
  return owner && owner.uid !== controller.uid ? { ...controller, uid: owner.uid } : controller;
}

/** What the controller was before its manifest was appended, as its dependants show. Null: nothing. */
function formerly(state: ClusterState, written: Controller): Controller | null | undefined {
  const controller = withLiveUid(state, written);
  const sets = revisionsOf(state, controller);
  const [pod] = [controller, ...sets].flatMap(({ uid }) => state.find("Pod", where.owner(uid)));
  if (controller === written) return pod || sets.length > 0 || hasUnseenPods(state, written) ? undefined : null;
  return {
    ...controller,
    template: sets.at(-1)?.template ?? { ...controller.template, ...(pod && { spec: pod.spec }) },
  };
}

/** A snapshot as it would be once the manifests that were appended to it had taken effect. */
export function* placeManifests(state: ClusterState, now: number): Generator<void, ClusterState> {
  const changes: { object: Controller; old: Controller | null }[] = [];
  for (const object of CONTROLLER_KINDS.flatMap((kind): readonly Controller[] => state.all(kind))) {
    const mayCount = isManifest(object) && hasContainers(object) && !object.owner;
    const old = mayCount && object.deletedAt === undefined ? formerly(state, object) : undefined;
    if (old !== undefined) changes.push({ object, old });
    yield;
  }
  if (changes.length === 0) return state;
  const settled = yield* settledAfter(state, { now }, (cluster) => {
    for (const { object, old } of changes) {
      if (old) cluster.state.put(old);
      else cluster.state.remove(object.kind, object.key);
      applyManifest(cluster, { object, hasReplicas: true, hasTemplate: true });
    }
  });
  return settled.state;
}
