import { where } from "@/lib/cluster/indexes";
import { byKey, keyOf, type StatefulSet } from "@/lib/cluster/objects";
import { claimsOfMember, isHeldBack, memberNames, REVISION_LABEL, revisionOf } from "@/lib/cluster/owners/stateful-set";
import { isFinished, isServing, isTerminating, podWith } from "@/lib/cluster/pods";
import { podOf } from "@/lib/cluster/replacement";
import type { World } from "../world";
import { isSameTemplate } from "./restart";
import { isAvailable, type Sync } from "./sync";

/** A member comes back under its own name once the old pod is gone and, if ordered, every lower one is available. */
export function syncStatefulSet(sync: Sync, set: StatefulSet): void {
  const { world, vacancies } = sync;
  const { state } = world;
  const names = memberNames(set);
  const vacant = new Map(vacancies.pods.map((pod) => [pod.name, pod]));
  vacancies.close(
    { reason: "not-wanted" },
    vacancies.pods.filter(({ name }) => !names.includes(name)),
  );

  let waitsFor: string | undefined;
  for (const name of names) {
    const key = keyOf(set.namespace, name);
    const pod = state.get("Pod", key);
    const replaces = vacant.get(name);
    if (!pod && waitsFor) vacancies.withhold(replaces, { reason: "ordered-set", waitsFor });
    else if (!pod) {
      renewClaims(sync, set, name);
      const model = replaces ?? state.find("Pod", where.owner(set.uid)).toSorted(byKey)[0];
      vacancies.fill(podOf(state, set, name, model), replaces);
    } else if (!waitsFor && isFinished(pod) && !isTerminating(pod)) world.deletePod(pod, "rolled");
    if (set.ordered && !(pod && isAvailable(sync, pod, set))) waitsFor ??= key;
  }
  if (!waitsFor) update(sync, set, names);
}

/** A claim that was deleted while in use goes with its pod, and the set makes an empty one. */
function renewClaims({ world }: Sync, set: StatefulSet, member: string): void {
  for (const name of claimsOfMember(set, member)) {
    const claim = world.state.get("PersistentVolumeClaim", keyOf(set.namespace, name));
    if (claim?.deletedAt === undefined) continue;
    const uid = world.unique(claim.uid);
    world.state.put({ ...claim, uid, annotations: {}, deletedAt: undefined, volumeName: undefined, bound: false });
  }
}

/** A rolling update replaces one outdated member at a time, from the highest down. */
function update({ world }: Sync, set: StatefulSet, names: readonly string[]): void {
  if (set.updateStrategy === "OnDelete" || !set.updateRevision) return;
  for (const name of names.toReversed()) {
    const pod = world.state.get("Pod", keyOf(set.namespace, name));
    if (!pod || isTerminating(pod) || isHeldBack(set, name)) return;
    if ((revisionOf(pod) ?? set.updateRevision) !== set.updateRevision) return world.deletePod(pod, "rolled");
    if (!isServing(pod)) return;
  }
}

/** The template that is replaced becomes a revision, by which the controller knows the members to roll. */
export function keepRevision({ state }: World, set: StatefulSet, old?: StatefulSet): void {
  if (!old) return;
  const { namespace, createdAt, template, currentRevision, updateRevision } = old;
  if (isSameTemplate(template, set.template)) return state.put({ ...set, currentRevision, updateRevision });
  const name = updateRevision ?? `${old.name}-before`;
  const key = keyOf(namespace, name);
  const meta = { key, uid: key, namespace, name, labels: {}, annotations: {}, createdAt };
  state.put({ ...meta, kind: "ControllerRevision", template });
  for (const pod of state.find("Pod", where.owner(old.uid)))
    if (!revisionOf(pod)) state.put(podWith(pod, { labels: { ...pod.labels, [REVISION_LABEL]: name } }));
  state.put({ ...set, currentRevision: currentRevision ?? name, updateRevision: `${name}-next` });
}
