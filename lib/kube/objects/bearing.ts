/** Whether an object of a kind that Sluice does not model could make a pod, or have a say in where one goes. */
import { OPERATOR_RESOURCES } from "./custom";
import { groupOf } from "./resources";

/** Of Kubernetes' own groups. Any other kind there may matter, or is misspelt. */
const HARMLESS_BUILT_IN =
  /^(\/(ConfigMap|Secret|ServiceAccount|Endpoints)|batch\/CronJob|(apiextensions|apiregistration|discovery|networking|rbac\.authorization|snapshot\.storage)\.k8s\.io\/\w+|gateway\.networking\.k8s\.io\/(\w+Route|ReferenceGrant|\w+Policy))$/;

/** They install, scale, admit or place pods, without a template to show it. */
const ACTING_GROUPS =
  /(^|\.)(fluxcd\.io|argoproj\.io|kyverno\.io|gatekeeper\.sh|karpenter\.(sh|k8s\.aws)|x-k8s\.io|operators\.coreos\.com|helm\.cattle\.io)$/;

const DESCRIBES_PODS =
  /^(containers|image|imageName|replicas|instances|numberOfInstances|nodeSets|nodeSelector|tolerations|podTemplate|scaleTargetRef)$/;

const describesPods = (value: unknown): boolean =>
  value instanceof Object &&
  Object.entries(value).some(([name, field]) => DESCRIBES_PODS.test(name) || describesPods(field));

export function hasNoBearing(raw: { apiVersion: string; kind: string; spec?: unknown }): boolean {
  const group = groupOf(raw.apiVersion);
  if (!group.includes(".") || group.endsWith(".k8s.io")) return HARMLESS_BUILT_IN.test(`${group}/${raw.kind}`);
  const isOperators = OPERATOR_RESOURCES.some(({ apiVersion }) => groupOf(apiVersion) === group);
  return !isOperators && !ACTING_GROUPS.test(group) && !describesPods(raw.spec);
}
