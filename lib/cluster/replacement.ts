import { beyond, withAdditions, withLabelKeys, withoutEdits, withPriority } from "./admitted";
import { where } from "./indexes";
import { withDefaultResources } from "./limit-ranges";
import { keyOf, type Pod, type PodTemplate } from "./objects";
import { ownerFor, ownerOf } from "./owners/list";
import type { Controller, PodSource } from "./owners/owner";
import type { PodSpec } from "./pod-spec";
import { isDaemon, isMirror } from "./pods";
import type { TemplateAnswer } from "./server-answers";
import type { ClusterState } from "./state";
import { builtInKind, controllerOf } from "./workloads";
import { isOneOff } from "./completion";
import { withoutOwnLabels } from "./own-labels";

type Blueprint = Pick<Pod, "namespace" | "owner" | "labels" | "annotations" | "spec" | "node">;

/** The owner is of a kind that is not modelled or could not be listed, so it is assumed to replace like for like. */
export function hasOpaqueOwner(state: ClusterState, pod: Pod): boolean {
  if (!pod.owner || isMirror(pod)) return false;
  const kind = builtInKind(pod.owner);
  return !kind || (state.gaps.has(kind) && !controllerOf(state, pod));
}

/** The pod that this one's controller would create in its place. It has a node only if its template names one. */
export function replacementFor(state: ClusterState, pod: Pod): Pod | undefined {
  if (isOneOff(state, pod)) return undefined;
  const name = ownerOf(pod.owner).keepsNames ? pod.name : `${pod.name}-next`;
  if (hasOpaqueOwner(state, pod)) return newPod(name, { ...pod, spec: respawned(pod), node: undefined });
  const controller = controllerOf(state, pod);
  return controller && controller.deletedAt === undefined ? podOf(state, controller, name, pod) : undefined;
}

/** The pod that a controller would create. `model` is a live pod of the workload, which shows what admission adds. */
export function podOf(state: ClusterState, controller: Controller, name: string, model?: Pod): Pod {
  const { kind, namespace, uid } = controller;
  const known = ownerFor(controller);
  const owner = { apiVersion: known.apiVersion ?? "", kind, name: controller.name, uid };
  const source = sourceOf(state, controller, name, model);
  const { template, origin } = source;
  const inferred =
    model && template === origin
      ? { ...model, spec: withGates(unedited(state, model, template), template) }
      : fromTemplate(source, model);
  const admitted = answerFor(state, controller, name)?.admitted;
  const inherited = model ? withoutOwnLabels(state, inferred.labels, model, source) : inferred.labels;
  const labels = admitted ? { ...inherited, ...admitted.labels, ...source.labels } : inherited;
  // Whoever adds a gate at admission lifts it too, as it did for the live pod.
  const spec = admitted
    ? withLabelKeys(withGates({ ...admitted.spec, claims: inferred.spec.claims }, template), labels)
    : withDefaultResources(state, namespace, inferred.spec);
  return newPod(name, {
    namespace,
    owner,
    labels,
    annotations: inferred.annotations,
    spec: withPriority(state, spec),
    node: template.nodeName,
  });
}

export const sourceOf = (state: ClusterState, controller: Controller, name: string, model?: Pod): PodSource =>
  ownerFor(controller).source?.(state, controller, name, model) ?? {
    template: controller.template,
    origin: model && originOf(state, model),
  };

/** The server's dry run of this pod's template. A restart makes a new ReplicaSet, whose pods meet the same answer. */
export function answerFor(state: ClusterState, controller: Controller, name: string): TemplateAnswer | undefined {
  const answers = state.answers?.templates.get(workloadUidOf(controller));
  if (!answers) return undefined;
  const { spec } = sourceOf(state, controller, name).template;
  const alike = answers.filter(({ template }) => template === spec);
  return alike.find((answer) => answer.controller === controller.uid) ?? alike[0];
}

export const workloadUidOf = (controller: Controller): string =>
  (ownerFor(controller).isRevision ? controller.owner?.uid : undefined) ?? controller.uid;

/** The template that a live pod came from, if that is known. */
export function originOf(state: ClusterState, pod: Pod): PodTemplate | undefined {
  const controller = controllerOf(state, pod);
  if (!controller) return undefined;
  const owner = ownerFor(controller);
  if (owner.source) return owner.source(state, controller, pod.name, pod).origin;
  const adopted = pod.createdAt < controller.createdAt && !isDaemon(pod);
  return owner.keptTemplate?.(controller) && !adopted ? controller.template : undefined;
}

function fromTemplate(source: PodSource, model: Pod | undefined): Pick<Pod, "labels" | "annotations" | "spec"> {
  const { template, origin } = source;
  const added = model && origin && beyond(model.labels, origin.labels);
  const labels = { ...added, ...template.labels, ...source.labels };
  const restarted = model && origin?.spec === template.spec;
  const admitted = !model
    ? template.spec
    : restarted
      ? withGates(model.spec, template)
      : withAdditions(template.spec, model.spec, origin?.spec);
  const claims = source.claims ? [...source.claims, ...template.spec.claims] : admitted.claims;
  return { labels, annotations: template.annotations, spec: withLabelKeys({ ...admitted, claims }, labels) };
}

/** A pod's gates were lifted before it ran; its replacement starts behind them again. */
const withGates = (spec: PodSpec, { spec: { schedulingGates } }: PodTemplate): PodSpec =>
  schedulingGates.length + spec.schedulingGates.length === 0 ? spec : { ...spec, schedulingGates };

function unedited(state: ClusterState, pod: Pod, template: PodTemplate): PodSpec {
  if (!pod.edited || !pod.owner || isDaemon(pod)) return respawned(pod);
  const siblings = state.find("Pod", where.owner(pod.owner.uid)).filter((other) => originOf(state, other) === template);
  return withoutEdits(
    pod.spec,
    template.spec,
    siblings.map(({ spec }) => spec),
  );
}

/** A daemon pod comes back on its own node or nowhere. */
function respawned(pod: Pod): PodSpec {
  if (!isDaemon(pod) || !pod.node) return pod.spec;
  const fields = [{ key: "metadata.name", operator: "In" as const, values: [pod.node] }];
  return { ...pod.spec, nodeAffinity: { required: [{ labels: [], fields }], preferred: [] } };
}

const newPod = (name: string, { namespace, owner, labels, annotations, spec, node }: Blueprint): Pod => ({
  kind: "Pod",
  key: keyOf(namespace, name),
  uid: "not-created",
  namespace,
  name,
  labels,
  annotations,
  createdAt: 0,
  owner,
  spec,
  node,
  phase: "Pending",
  ready: false,
  restarts: 0,
  finalizers: [],
});
