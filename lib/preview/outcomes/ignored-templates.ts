import type { Group } from "@/lib/api/group";
import { where } from "@/lib/cluster/indexes";
import type { Pod, PodTemplate } from "@/lib/cluster/objects";
import type { PodSpec } from "@/lib/cluster/pod-spec";
import { parseQuantity } from "@/lib/cluster/quantity";
import { replacementFor } from "@/lib/cluster/replacement";
import type { ClusterState } from "@/lib/cluster/state";
import { controllerOf } from "@/lib/cluster/workloads";
import { fitsSomewhere } from "@/lib/scheduler/schedule";
import { byWorkload, interrupted, type Move } from "./moves";

const isSame = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);
const required = (spec: PodSpec): number[] => [
  spec.nodeAffinity.required ? 1 : 0,
  spec.podAffinity.required.length,
  spec.podAntiAffinity.required.length,
  spec.spread.length,
];

/** What the template asks for and the pod lacks. What the pod has beyond that is taken to come from admission. */
function unmet(template: PodSpec, pod: PodSpec): string[] {
  const requests = template.containers.flatMap(({ name, requests }) => {
    const running = pod.containers.find((container) => container.name === name);
    if (!running) return [`the container ${name}`];
    return Object.entries(requests)
      .filter(([resource, amount]) => amount !== running.requests[resource])
      .filter(([resource, amount]) => parseQuantity(amount) !== parseQuantity(running.requests[resource] ?? "0"))
      .map(([resource, amount]) => `${amount} of ${resource}`);
  });
  const lacks = <T>(wanted: readonly T[], had: readonly T[]): boolean =>
    wanted.some((one) => !had.some((other) => isSame(one, other)));
  const terms = ({ nodeAffinity }: PodSpec): unknown[] => (nodeAffinity.required ?? []).flatMap(({ labels }) => labels);
  const differences = {
    "a node selector": lacks(Object.entries(template.nodeSelector), Object.entries(pod.nodeSelector)),
    "placement rules":
      lacks(terms(template), terms(pod)) ||
      required(template).some((count, index) => count > (required(pod)[index] ?? 0)),
    "a toleration": template.tolerations.some(({ key }) => !pod.tolerations.some((had) => had.key === key || !had.key)),
    "a host port": lacks(template.hostPorts, pod.hostPorts),
  };
  return [...requests, ...Object.entries(differences).flatMap(([what, differs]) => (differs ? what : []))];
}

/** A Deployment's template counts only through a ReplicaSet, which nothing makes for one that was edited in a file. */
function editedDeployment(state: ClusterState, pod: Pod): PodTemplate | undefined {
  const set = controllerOf(state, pod);
  const deployment = set && controllerOf(state, set);
  if (deployment?.kind !== "Deployment" || deployment.paused) return undefined;
  if ((deployment.observedGeneration ?? deployment.generation) < deployment.generation) return undefined;
  const revisions = state.find("ReplicaSet", where.owner(deployment.uid));
  return revisions.some(({ template }) => isSame(template.spec, deployment.template.spec))
    ? undefined
    : deployment.template;
}

/** In a snapshot: the template that this pod's predicted replacement does not follow, and in what. */
export function ignoredTemplate(state: ClusterState, pod: Pod): { asked: string[]; replacement: Pod } | undefined {
  const controller = state.snapshot && controllerOf(state, pod);
  const predicted = controller && replacementFor(state, pod);
  if (!controller || !predicted) return undefined;
  // A partition holds members at an older template on purpose.
  if (controller.kind === "StatefulSet" && controller.partition > 0) return undefined;
  const ofController = unmet(controller.template.spec, predicted.spec);
  const edited = ofController.length > 0 ? undefined : editedDeployment(state, pod);
  const { spec } = edited ?? controller.template;
  const asked = edited ? unmet(spec, predicted.spec) : ofController;
  if (asked.length === 0 && !edited) return undefined;
  const { priority, claims } = predicted.spec;
  return { asked, replacement: { ...predicted, spec: { ...spec, priority, claims } } };
}

export interface IgnoredTemplate {
  about: Group<Move>;
  asked: string[];
  /** A pod made from the template would find another node. */
  fits: boolean;
}

/** A replacement is modelled on the running pod, which shows what admission adds. So an edit to a template alone is lost. */
export function* ignoredTemplates(state: ClusterState, moves: readonly Move[]): Generator<void, IgnoredTemplate[]> {
  const found: IgnoredTemplate[] = [];
  for (const about of byWorkload(state.snapshot ? interrupted(moves) : [])) {
    const [{ pod, node }] = about;
    const ignored = ignoredTemplate(state, pod);
    if (ignored)
      found.push({ about, asked: ignored.asked, fits: fitsSomewhere(state, ignored.replacement, new Set([node])) });
    yield;
  }
  return found;
}
