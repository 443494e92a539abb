import { z } from "zod";
import { listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import { objectsIn, withoutSecrets } from "@/lib/api/manifests";
import { keyOf, type Claim } from "@/lib/cluster/objects";
import type { Manifest, ManifestReader } from "@/lib/preview/what-if/apply";
import { convert } from "./convert";
import { integer, struct, text } from "./fields";
import { groupOf, resourceFor, RESOURCES } from "./resources";
import { claims } from "./storage";

const manifestSchema = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({
    name: text,
    namespace: text.nullish(),
    annotations: z.record(z.string(), z.unknown()).nullish(),
  }),
  spec: z.record(z.string(), z.unknown()).nullish().catch(undefined),
});
type RawManifest = z.infer<typeof manifestSchema>;

/** Kinds that make no pod now, and have no say in where one goes or whether it may leave. By API group. */
const HARMLESS: Readonly<Record<string, readonly string[] | "all">> = {
  "": ["ConfigMap", "Secret", "ServiceAccount", "Endpoints"],
  batch: ["CronJob"],
  "monitoring.coreos.com": ["ServiceMonitor", "PodMonitor", "PrometheusRule", "Probe"],
  "apiextensions.k8s.io": "all",
  "apiregistration.k8s.io": "all",
  "bitnami.com": ["SealedSecret"],
  "cert-manager.io": "all",
  "discovery.k8s.io": "all",
  "external-secrets.io": "all",
  "gateway.networking.k8s.io": ["HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "ReferenceGrant"],
  "networking.istio.io": "all",
  "networking.k8s.io": "all",
  "rbac.authorization.k8s.io": "all",
  "security.istio.io": "all",
  "traefik.io": "all",
};

/** The cluster writes these itself. */
const NOT_APPLIED = ["Node", "CSINode", "VolumeAttachment", "ControllerRevision", "Event"];

function isHarmless({ apiVersion, kind, metadata }: RawManifest): boolean {
  const group = groupOf(apiVersion);
  const kinds = Object.hasOwn(HARMLESS, group) ? HARMLESS[group] : undefined;
  // Helm runs a hook to its end, and it is gone by the time of a drain.
  return kinds === "all" || kinds?.includes(kind) === true || "helm.sh/hook" in (metadata.annotations ?? {});
}

const nameOf = ({ kind, metadata }: RawManifest): string => `${kind} ${keyOf(metadata.namespace ?? "", metadata.name)}`;

const isPodAutoscaler = ({ apiVersion, kind }: RawManifest): boolean =>
  kind === "HorizontalPodAutoscaler" && groupOf(apiVersion) === "autoscaling";

const boundsSchema = z.object({
  scaleTargetRef: z.object({ apiVersion: text.default("apps/v1"), kind: text, name: text }),
  minReplicas: integer.default(1),
  maxReplicas: integer,
});

/** A HorizontalPodAutoscaler acts as a manifest of its target that only bounds the replicas. */
function boundsOf(raw: RawManifest): Manifest {
  const spec = boundsSchema.safeParse(raw.spec).data;
  const resource = spec && resourceFor(spec.scaleTargetRef);
  if (!spec || !resource)
    throw new SluiceError("invalid", `${nameOf(raw)} cannot be supposed: it needs maxReplicas, and a built-in target.`);
  const metadata = { namespace: raw.metadata.namespace, name: spec.scaleTargetRef.name };
  return { object: convert(resource, { metadata }), bounds: { min: spec.minReplicas, max: spec.maxReplicas } };
}

const claimTemplatesOf = ({ spec }: RawManifest): Claim[] =>
  (struct({ volumeClaimTemplates: z.array(z.unknown()) }).safeParse(spec).data?.volumeClaimTemplates ?? [])
    .map((template) => convert(claims, template))
    .filter((claim) => claim.kind === "PersistentVolumeClaim");

function manifestOf(raw: RawManifest): Manifest | undefined {
  const resource = resourceFor(raw);
  // What an operator would make of its own resource is not known.
  if (
    resource?.apiVersion !== raw.apiVersion ||
    !RESOURCES.includes(resource) ||
    resource.servedAs ||
    NOT_APPLIED.includes(raw.kind)
  )
    return undefined;
  // What `kubectl get` adds to an object is the server's to write.
  const { uid, generation, deletionTimestamp, ownerReferences, ...metadata } = raw.metadata;
  return {
    object: convert(resource, { ...raw, metadata, status: undefined }),
    hasReplicas: typeof raw.spec?.replicas === "number",
    hasTemplate: Boolean(raw.spec?.template),
    claimTemplates: claimTemplatesOf(raw),
  };
}

/** Refuses by name whatever could bear on a drain and is not modelled. */
export const readAssumed: ManifestReader = (objects) => {
  const raws = objectsIn(withoutSecrets(objects)).map((object, index) => {
    const raw = manifestSchema.safeParse(object).data;
    if (raw) return raw;
    throw new SluiceError(
      "invalid",
      `Manifest ${index + 1} is no Kubernetes object: it needs an apiVersion, a kind and a name.`,
    );
  });
  const relevant = raws.filter((raw) => !isHarmless(raw));
  const read = relevant.filter((raw) => !isPodAutoscaler(raw)).map((raw) => ({ raw, manifest: manifestOf(raw) }));
  const unknown = read.flatMap(({ raw, manifest }) => (manifest ? [] : [`${nameOf(raw)} (${raw.apiVersion})`]));
  if (unknown.length > 0) {
    const nodes = read.some(({ raw }) => raw.kind === "Node") ? " Nodes are supposed with --add-node." : "";
    throw new SluiceError(
      "invalid",
      `Sluice cannot model ${listed(unknown, 8)}: take ${unknown.length > 1 ? "them" : "it"} out, or check the apiVersion.${nodes}`,
    );
  }
  return {
    manifests: [...read.flatMap(({ manifest }) => manifest ?? []), ...relevant.filter(isPodAutoscaler).map(boundsOf)],
    ignored: raws.filter(isHarmless).map(nameOf),
  };
};
