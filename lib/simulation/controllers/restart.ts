import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { keyOf, type Deployment, type PodTemplate } from "@/lib/cluster/objects";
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
  const { state, clock } = world;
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
  const annotations = { [ANNOTATIONS.revision]: `${revisionNumber(newest) + 1}` };
  const earlier = sets.findLast(({ template }) => restartOf(template) === restartedAt);
  if (earlier) return state.put({ ...earlier, annotations });

  const name = world.generateName("ReplicaSet", deployment);
  const hash = { [HASH_LABEL]: name.slice(deployment.name.length + 1) };
  state.put({
    ...newest,
    key: keyOf(deployment.namespace, name),
    uid: world.unique(newest.uid),
    name,
    labels: { ...newest.labels, ...hash },
    annotations,
    createdAt: clock.now,
    replicas: 0,
    template: withRestart({ ...newest.template, labels: { ...newest.template.labels, ...hash } }, restartedAt),
  });
}
