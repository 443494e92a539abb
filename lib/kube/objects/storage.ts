import { z } from "zod";
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { keyOf, type Volume } from "@/lib/cluster/objects";
import { parseQuantity, toUnits } from "@/lib/cluster/quantity";
import { integer, optional, quantity, struct, text, texts } from "./fields";
import { resource, uidFor } from "./resource";
import { nodeSelector, toNodeSelector } from "./selectors";

const STORAGE = { apiVersion: "storage.k8s.io/v1", scope: "cluster" } as const;

/** The in-tree disk plugins, and the CSI drivers that have taken them over. */
const MIGRATED = [
  { source: "awsElasticBlockStore", id: "volumeID", provisioner: "kubernetes.io/aws-ebs", driver: "ebs.csi.aws.com" },
  { source: "gcePersistentDisk", id: "pdName", provisioner: "kubernetes.io/gce-pd", driver: "pd.csi.storage.gke.io" },
  { source: "azureDisk", id: "diskURI", provisioner: "kubernetes.io/azure-disk", driver: "disk.csi.azure.com" },
  { source: "cinder", id: "volumeID", provisioner: "kubernetes.io/cinder", driver: "cinder.csi.openstack.org" },
] as const;

const size = struct({ storage: quantity });
const bytesOf = (amounts: z.infer<typeof size> | null | undefined): number =>
  toUnits("storage", parseQuantity(amounts?.storage ?? "0"));

export const claims = resource({
  kind: "PersistentVolumeClaim",
  apiVersion: "v1",
  plural: "persistentvolumeclaims",
  scope: "namespace",
  shape: optional({
    spec: struct({
      volumeName: text,
      storageClassName: text,
      accessModes: texts,
      resources: struct({ requests: size }),
    }),
    status: struct({ phase: text }),
  }),
  model: ({ metadata, spec, status }) => ({
    volumeName: spec?.volumeName || undefined,
    bound:
      Boolean(spec?.volumeName) &&
      (ANNOTATIONS.bindCompleted in (metadata.annotations ?? {}) || status?.phase !== "Pending"),
    ownerPods: metadata.ownerReferences?.every(({ kind }) => kind === "Pod")
      ? metadata.ownerReferences.map(({ name, uid }) => uid || uidFor("Pod", metadata.namespace || "default", name))
      : [],
    lost: status?.phase === "Lost",
    storageClass: spec?.storageClassName || undefined,
    accessModes: spec?.accessModes ?? [],
    bytes: bytesOf(spec?.resources?.requests),
  }),
});

const disk = struct({ volumeID: text, pdName: text, diskURI: text });

const volumeSpec = struct({
  nodeAffinity: struct({ required: nodeSelector }),
  storageClassName: text,
  accessModes: texts,
  capacity: size,
  claimRef: struct({ namespace: text, name: text }),
  csi: z.object({ driver: text, volumeHandle: text, volumeAttributes: struct({ server: text }).nullish() }),
  nfs: struct({ server: text }),
  persistentVolumeReclaimPolicy: text,
  iscsi: struct({}),
  fc: struct({}),
  local: struct({ path: text }),
  hostPath: struct({ path: text }),
  awsElasticBlockStore: disk,
  gcePersistentDisk: disk,
  azureDisk: disk,
  cinder: disk,
});

function csiOf(spec: z.infer<typeof volumeSpec>): Volume["csi"] {
  if (spec.csi) return { driver: spec.csi.driver, handle: spec.csi.volumeHandle };
  const plugin = MIGRATED.find(({ source }) => spec[source]);
  const id = plugin && spec[plugin.source]?.[plugin.id];
  return id ? { driver: plugin.driver, handle: id.replace(/^aws:\/\/.*\//, "") } : undefined;
}

export const volumes = resource({
  kind: "PersistentVolume",
  apiVersion: "v1",
  plural: "persistentvolumes",
  scope: "cluster",
  shape: optional({ spec: volumeSpec }),
  model: ({ spec }) => ({
    nodeAffinity: toNodeSelector(spec?.nodeAffinity?.required),
    csi: csiOf(spec ?? {}),
    local: Boolean(spec?.local ?? spec?.hostPath),
    hostPath: spec?.hostPath?.path ?? undefined,
    // Longhorn shares a volume through a Service of the volume's name.
    server:
      spec?.nfs?.server ??
      spec?.csi?.volumeAttributes?.server ??
      (spec?.csi?.driver === "driver.longhorn.io" ? spec.csi.volumeHandle : undefined),
    attaches: Boolean(csiOf(spec ?? {}) ?? spec?.iscsi ?? spec?.fc),
    reclaimPolicy: spec?.persistentVolumeReclaimPolicy || undefined,
    storageClass: spec?.storageClassName || undefined,
    accessModes: spec?.accessModes ?? [],
    bytes: bytesOf(spec?.capacity),
    claim: spec?.claimRef?.name ? keyOf(spec.claimRef.namespace || "default", spec.claimRef.name) : undefined,
  }),
});

export const storageClasses = resource({
  ...STORAGE,
  kind: "StorageClass",
  plural: "storageclasses",
  shape: optional({
    provisioner: text,
    volumeBindingMode: text,
    allowedTopologies: z.array(struct({ matchLabelExpressions: z.array(z.object({ key: text, values: texts })) })),
  }),
  model: ({ provisioner, volumeBindingMode, allowedTopologies }) => ({
    provisioner: MIGRATED.find((plugin) => plugin.provisioner === provisioner)?.driver ?? provisioner ?? "",
    waitsForConsumer: volumeBindingMode === "WaitForFirstConsumer",
    allowedTopologies: allowedTopologies?.length
      ? allowedTopologies.map(({ matchLabelExpressions }) => ({
          labels: (matchLabelExpressions ?? []).map(({ key, values }) => ({ key, operator: "In" as const, values })),
          fields: [],
        }))
      : undefined,
  }),
});

export const csiNodes = resource({
  ...STORAGE,
  kind: "CSINode",
  plural: "csinodes",
  shape: optional({
    spec: struct({ drivers: z.array(z.object({ name: text, allocatable: struct({ count: integer }).nullish() })) }),
  }),
  model: ({ spec }) => ({
    drivers: (spec?.drivers ?? []).map(({ name }) => name),
    limits: Object.fromEntries(
      (spec?.drivers ?? []).flatMap(({ name, allocatable }) =>
        typeof allocatable?.count === "number" ? [[name, allocatable.count] as const] : [],
      ),
    ),
  }),
});

export const volumeAttachments = resource({
  ...STORAGE,
  kind: "VolumeAttachment",
  plural: "volumeattachments",
  shape: {
    spec: z.object({ nodeName: text, attacher: text, source: struct({ persistentVolumeName: text }).nullish() }),
  },
  model: ({ spec }) => ({
    node: spec.nodeName,
    driver: spec.attacher,
    volumeName: spec.source?.persistentVolumeName || undefined,
  }),
});
