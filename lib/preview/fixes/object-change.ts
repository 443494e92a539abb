import { dump } from "js-yaml";
import type { FixStep } from "@/lib/api/what-if";
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import type { ClusterObject, Meta } from "@/lib/cluster/objects";
import { patching } from "../findings/phrases";

/** Flux and Argo CD come first, since they deploy Helm charts too. */
function managerOf({ labels, annotations }: Meta): string | undefined {
  const flux = labels["kustomize.toolkit.fluxcd.io/name"] ?? labels["helm.toolkit.fluxcd.io/name"];
  const argo = annotations[ANNOTATIONS.argoTracking]?.split(":")[0] ?? labels["argocd.argoproj.io/instance"];
  const release = annotations[ANNOTATIONS.helmRelease];
  if (flux) return `Flux (${flux})`;
  if (argo) return `Argo CD (${argo})`;
  if (release) return `Helm (${release})`;
  return labels["app.kubernetes.io/managed-by"] === "Helm" ? "Helm" : undefined;
}

interface ObjectChange extends Pick<FixStep, "title" | "cost"> {
  apiVersion: string;
  /** A merge patch of the spec. */
  patch: Record<string, unknown>;
  /** The spec to suppose, where the patch alone is not a valid one. */
  spec?: Record<string, unknown>;
}

/** There is none for an object that a controller owns, which would only put it back. */
export function changing(
  object: ClusterObject,
  { title, cost, apiVersion, patch, spec = patch }: ObjectChange,
): FixStep[] {
  if (object.owner) return [];
  const { kind, namespace, name } = object;
  const identity = { apiVersion, kind, metadata: { namespace, name } };
  const managedBy = managerOf(object);
  const yaml = dump({ ...identity, spec: patch }).replace(/^( +)(\w+): null$/gm, "$1# remove $2");
  return [
    {
      title,
      cost,
      assume: { apply: [{ ...identity, spec }] },
      command: patching(object, kind.toLowerCase(), patch),
      ...(managedBy && { managedBy, yaml }),
    },
  ];
}
