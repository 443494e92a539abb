import { z } from "zod";
import { listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import { objectsIn, withoutSecrets } from "@/lib/api/manifests";
import { keyOf, type Claim } from "@/lib/cluster/objects";
import type { Manifest, ManifestReader } from "@/lib/preview/what-if/apply";
import { hasNoBearing } from "./bearing";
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

/** The cluster writes these itself. */
const NOT_APPLIED = ["Node", "CSINode", "VolumeAttachment", "ControllerRevision", "Event"];

/** Helm runs a hook to its end, and it is gone by the time of a drain. */
const isHarmless = (raw: RawManifest): boolean =>
  hasNoBearing(raw) || "helm.sh/hook" in (raw.metadata.annotations ?? {});

const nameOf = ({ kind, metadata }: RawManifest): string => `${kind} ${keyOf(metadata.namespace ?? "", metadata.name)}`;

const target = z.object({ apiVersion: text.default("apps/v1"), kind: text.default("Deployment"), name: text });

/** With their defaults. KEDA goes below its minimum only while a workload is idle. */
const POD_AUTOSCALERS = new Map<string, z.ZodType<{ target: z.infer<typeof target>; min: number; max: number }>>([
  [
    "autoscaling/HorizontalPodAutoscaler",
    z
      .object({ scaleTargetRef: target, minReplicas: integer.default(1), maxReplicas: integer })
      .transform((spec) => ({ target: spec.scaleTargetRef, min: spec.minReplicas, max: spec.maxReplicas })),
  ],
  [
    "keda.sh/ScaledObject",
    z
      .object({ scaleTargetRef: target, minReplicaCount: integer.default(0), maxReplicaCount: integer.default(100) })
      .transform((spec) => ({ target: spec.scaleTargetRef, min: spec.minReplicaCount, max: spec.maxReplicaCount })),
  ],
]);

const boundsSchemaOf = ({ apiVersion, kind }: RawManifest) => POD_AUTOSCALERS.get(`${groupOf(apiVersion)}/${kind}`);
const isPodAutoscaler = (raw: RawManifest): boolean => boundsSchemaOf(raw) !== undefined;

/** An autoscaler acts as a manifest of its target that only bounds the replicas. */
function boundsOf(raw: RawManifest): Manifest {
  const spec = boundsSchemaOf(raw)?.safeParse(raw.spec).data;
  const resource = spec && resourceFor(spec.target);
  if (!spec || !resource)
    throw new SluiceError("invalid", `${nameOf(raw)} cannot be supposed: it needs a maximum, and a built-in target.`);
  const metadata = { namespace: raw.metadata.namespace, name: spec.target.name };
  return { object: convert(resource, { metadata }), bounds: { min: spec.min, max: spec.max } };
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
