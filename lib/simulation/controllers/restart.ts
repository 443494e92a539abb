import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { keyOf, type Deployment, type PodTemplate, type ReplicaSet } from "@/lib/cluster/objects";
import type { Labels } from "@/lib/cluster/selector";
import type { World } from "../world";
import { revisionNumber, revisionsOf } from "./deployment";

const HASH_LABEL = "pod-template-hash";

const restartOf = (template: PodTemplate): string | null => template.annotations[ANNOTATIONS.restartedAt] ?? null;

function withRestart(template: PodTemplate, restartedAt: string | null): PodTemplate {
  const { [ANNOTATIONS.restartedAt]: previous, ...others } = template.annotations;
  return {
    ...template,
    annotations: restartedAt === null ? others : { ...others, [ANNOTATIONS.restartedAt]: restartedAt },
  };
}

/** Sets or removes the restart annotation. A template that the Deployment has had before gets its ReplicaSet back. */
export function restart(world: World, deployment: Deployment, restartedAt: string | null): void {
  const { state } = world;
  if (restartOf(deployment.template) === restartedAt) return;
  const generation = deployment.generation + 1;
  state.put({
    ...deployment,
    template: withRestart(deployment.template, restartedAt),
    generation,
    observedGeneration: generation,
  });

  const sets = revisionsOf(state, deployment);
  const newest = sets.at(-1);
  if (!newest) return;
  const earlier = sets.findLast(({ template }) => restartOf(template) === restartedAt);
  if (earlier) state.put({ ...earlier, annotations: revisionAfter(newest) });
  else addRevision(world, deployment, withRestart(newest.template, restartedAt));
}

const revisionAfter = (newest: ReplicaSet | undefined): Labels => ({
  [ANNOTATIONS.revision]: `${(newest ? revisionNumber(newest) : 0) + 1}`,
});

function addRevision(world: World, deployment: Deployment, template: PodTemplate): void {
  const { state, clock } = world;
  const { namespace, uid, minReadySeconds } = deployment;
  const name = world.generateName("ReplicaSet", deployment);
  const labels = { ...template.labels, [HASH_LABEL]: name.slice(deployment.name.length + 1) };
  state.put({
    kind: "ReplicaSet",
    key: keyOf(namespace, name),
    uid: world.unique(uid),
    namespace,
    name,
    labels,
    annotations: revisionAfter(revisionsOf(state, deployment).at(-1)),
    createdAt: clock.now,
    owner: { apiVersion: "apps/v1", kind: "Deployment", name: deployment.name, uid },
    generation: 1,
    replicas: 0,
    minReadySeconds,
    template: { ...template, labels },
  });
}

const labelsOf = ({ labels }: PodTemplate): string =>
  JSON.stringify(
    Object.entries(labels)
      .filter(([key]) => key !== HASH_LABEL)
      .sort(),
  );

/** Whether two templates make the same pods, as far as Sluice keeps them. */
export const isSameTemplate = (a: PodTemplate, b: PodTemplate): boolean =>
  (a.spec === b.spec || JSON.stringify(a.spec) === JSON.stringify(b.spec)) &&
  a.nodeName === b.nodeName &&
  labelsOf(a) === labelsOf(b);

/** Gives a Deployment's template a ReplicaSet, unless the newest one has it. */
export function reviseTemplate(world: World, deployment: Deployment): void {
  const newest = revisionsOf(world.state, deployment).at(-1);
  if (!deployment.paused && !(newest && isSameTemplate(newest.template, deployment.template)))
    addRevision(world, deployment, deployment.template);
}
