/** The stand-ins' rough idea of where a pod fits. The real scheduler has the last word. */
import { toResources } from "@/lib/cluster/quantity";
import { HOSTNAME, ZONE } from "@/lib/sample/build-objects";
import type { Json, Manifest } from "@/lib/sample/manifest";
import { appOf, volumesOf } from "./pods";

interface NodeSelector {
  nodeSelectorTerms: { matchExpressions?: { key: string; operator: string; values?: string[] }[] }[];
}

interface Affinity {
  nodeAffinity?: { requiredDuringSchedulingIgnoredDuringExecution?: NodeSelector };
  podAntiAffinity?: { requiredDuringSchedulingIgnoredDuringExecution?: { topologyKey: string }[] };
}

const affinityOf = (pod: Manifest): Affinity => pod.spec?.affinity ?? {};

function selects(selector: NodeSelector | undefined, { metadata: { labels = {} } }: Manifest): boolean {
  const holds = ({ matchExpressions }: NodeSelector["nodeSelectorTerms"][number]): boolean =>
    matchExpressions?.every(({ key, operator, values }) => {
      const has = values ? values.includes(labels[key] ?? "") : key in labels;
      return has === ["In", "Exists"].includes(operator);
    }) ?? false;
  return selector?.nodeSelectorTerms.some(holds) ?? true;
}

function reaches(node: Manifest, { metadata, spec }: Manifest): boolean {
  const { required } = (spec?.nodeAffinity ?? {}) as { required?: NodeSelector };
  return selects(required, node) && [undefined, node.metadata.labels?.[ZONE]].includes(metadata.labels?.[ZONE]);
}

const tolerates = (pod: Manifest, node: Manifest): boolean =>
  (node.spec?.taints ?? []).every(
    ({ key, value = "", effect }) =>
      effect === "PreferNoSchedule" ||
      pod.spec?.tolerations?.some(
        (each) =>
          (each.key ?? key) === key &&
          (each.effect ?? effect) === effect &&
          (each.operator === "Exists" || (each.value ?? "") === value),
      ),
  );

/** A resource of which the node has too little for the pod beside the others. */
function shortage(pod: Manifest, node: Manifest, beside: readonly Manifest[]): string | undefined {
  const allocatable = toResources(node.status?.allocatable as Record<string, string>);
  const requestsOf = ({ spec }: Manifest): Record<string, number>[] => [
    { pods: 1 },
    ...(spec?.containers ?? []).map((container: Json) =>
      toResources((container.resources as { requests?: Record<string, string> }).requests ?? {}),
    ),
  ];
  const requests = [pod, ...beside].flatMap(requestsOf);
  return requestsOf(pod)
    .flatMap(Object.keys)
    .find((name) => requests.reduce((sum, each) => sum + (each[name] ?? 0), 0) > (allocatable[name] ?? 0));
}

const avoidsItsLike = (pod: Manifest): boolean =>
  affinityOf(pod).podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.some(
    ({ topologyKey }) => topologyKey === HOSTNAME,
  ) ?? JSON.stringify(pod.spec?.containers).includes("hostPort");

const isSelected = (pod: Manifest, node: Manifest): boolean =>
  Object.entries(pod.spec?.nodeSelector ?? {}).every(([key, value]) => node.metadata.labels?.[key] === value) &&
  selects(affinityOf(pod).nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution, node);

/** The reason for which a kubelet rejects a pod that names its node. */
export function kubeletRefusal(pod: Manifest, node: Manifest, beside: readonly Manifest[]): string | undefined {
  const lacking = shortage(pod, node, beside);
  return lacking ? `OutOf${lacking}` : isSelected(pod, node) ? undefined : "NodeAffinity";
}

/** Why the pod does not fit the node beside these pods, in the scheduler's words. */
export function misfit(
  pod: Manifest,
  node: Manifest,
  beside: readonly Manifest[],
  volumes: readonly Manifest[],
): string | undefined {
  if (!isSelected(pod, node)) return "node(s) didn't match Pod's node affinity/selector";
  if (!tolerates(pod, node)) return "node(s) had untolerated taint";
  if (!volumesOf(pod, volumes).every((volume) => reaches(node, volume)))
    return "node(s) had volume node affinity conflict";
  if (avoidsItsLike(pod) && beside.some((other) => appOf(other) === appOf(pod)))
    return "node(s) didn't match pod anti-affinity rules";
  return shortage(pod, node, beside) && "Insufficient resources";
}
