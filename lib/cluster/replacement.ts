import { beyond, withAdditions, withLabelKeys, withoutEdits, withPriority } from "./admitted";
import { keyOf, type Pod, type PodTemplate, type StatefulSet } from "./objects";
import type { PodSpec } from "./pod-spec";
import { isDaemon, isMirror } from "./pods";
import type { ClusterState } from "./state";
import { claimsOfMember, ordinalOf, REVISION_LABEL, revisionOf, targetRevision, templateAt } from "./stateful-sets";
import { builtInKind, controllerOf, type Controller } from "./workloads";

type Blueprint = Pick<Pod, "namespace" | "owner" | "labels" | "annotations" | "spec" | "node">;

/** The owner is of a kind that is not modelled or could not be listed, so it is assumed to replace like for like. */
export function hasOpaqueOwner(state: ClusterState, pod: Pod): boolean {
  if (!pod.owner || isMirror(pod)) return false;
  const kind = builtInKind(pod.owner);
  return !kind || (state.gaps.has(kind) && !controllerOf(state, pod));
}

/** The pod that this one's controller would create in its place. It has a node only if its template names one. */
export function replacementFor(state: ClusterState, pod: Pod): Pod | undefined {
  const name = pod.owner?.kind === "StatefulSet" ? pod.name : `${pod.name}-next`;
  if (hasOpaqueOwner(state, pod)) return newPod(name, { ...pod, spec: respawned(pod), node: undefined });
  const controller = controllerOf(state, pod);
  return controller && controller.deletedAt === undefined ? podOf(state, controller, name, pod) : undefined;
}

/** The pod that a controller would create. `model` is a live pod of the workload, which shows what admission adds. */
export function podOf(state: ClusterState, controller: Controller, name: string, model?: Pod): Pod {
  const { kind, namespace, uid } = controller;
  const owner = { apiVersion: API_VERSIONS[kind] ?? "apps/v1", kind, name: controller.name, uid };
  const { template, origin } = templatesOf(state, controller, name, model);
  const { labels, annotations, spec } =
    model && template === origin
      ? { labels: model.labels, annotations: model.annotations, spec: withGates(unedited(model, template), template) }
      : fromTemplate(template, model, origin, kind === "StatefulSet" ? controller : undefined, name);
  return newPod(name, {
    namespace,
    owner,
    labels,
    annotations,
    spec: withPriority(state, spec),
    node: template.nodeName,
  });
}

const API_VERSIONS: Partial<Record<Controller["kind"], string>> = { Job: "batch/v1", ReplicationController: "v1" };

/** The template that the new pod comes from, and the one that the model came from if that is known. */
function templatesOf(
  state: ClusterState,
  controller: Controller,
  name: string,
  model?: Pod,
): { template: PodTemplate; origin?: PodTemplate } {
  if (controller.kind !== "StatefulSet")
    return { template: controller.template, origin: model && originOf(state, model) };
  const revision = targetRevision(controller, name);
  const template = templateAt(state, controller, revision) ?? controller.template;
  if (!model) return { template };
  const unchanged = !revision || (revisionOf(model) ?? revision) === revision;
  const origin = unchanged ? template : templateAt(state, controller, revisionOf(model));
  // Another member's labels and claims are its own, so it never serves as an exact copy.
  return { template: model.name === name ? template : { ...template }, origin };
}

function originOf(state: ClusterState, pod: Pod): PodTemplate | undefined {
  const controller = controllerOf(state, pod);
  if (!controller || controller.kind === "DaemonSet") return controller?.template;
  // A Deployment makes a new ReplicaSet for each template; other controllers are edited in place.
  const edited = controller.generation > 1 && !(controller.kind === "ReplicaSet" && controller.owner);
  const adopted = pod.createdAt < controller.createdAt;
  return edited || adopted ? undefined : controller.template;
}

function fromTemplate(
  template: PodTemplate,
  model: Pod | undefined,
  origin: PodTemplate | undefined,
  set: StatefulSet | undefined,
  name: string,
): Pick<Pod, "labels" | "annotations" | "spec"> {
  const added = model && origin && beyond(model.labels, origin.labels);
  const labels = { ...added, ...template.labels, ...(set && memberLabels(set, name)) };
  const restarted = model && origin?.spec === template.spec;
  const admitted = !model
    ? template.spec
    : restarted
      ? withGates(model.spec, template)
      : withAdditions(template.spec, model.spec, origin?.spec);
  const claims = set ? [...claimsOfMember(set, name), ...template.spec.claims] : admitted.claims;
  return { labels, annotations: template.annotations, spec: withLabelKeys({ ...admitted, claims }, labels) };
}

function memberLabels(set: StatefulSet, name: string): Pod["labels"] {
  const revision = targetRevision(set, name);
  return {
    "statefulset.kubernetes.io/pod-name": name,
    "apps.kubernetes.io/pod-index": `${ordinalOf(name)}`,
    ...(revision && { [REVISION_LABEL]: revision }),
  };
}

/** A pod's gates were lifted before it ran; its replacement starts behind them again. */
const withGates = (spec: PodSpec, { spec: { schedulingGates } }: PodTemplate): PodSpec =>
  schedulingGates.length + spec.schedulingGates.length === 0 ? spec : { ...spec, schedulingGates };

const unedited = (pod: Pod, template: PodTemplate): PodSpec =>
  pod.edited && !isDaemon(pod) ? withoutEdits(pod.spec, template.spec) : respawned(pod);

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
