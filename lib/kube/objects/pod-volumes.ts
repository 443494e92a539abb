import { z } from "zod";
import type { InlineDisk, PodSpecFields } from "@/lib/cluster/pod-spec";
import { flag, optional, struct, text } from "./fields";

export const volume = z.object({
  name: text,
  ...optional({
    emptyDir: struct({ medium: text }),
    persistentVolumeClaim: z.object({ claimName: text }),
    ephemeral: struct({ volumeClaimTemplate: struct({ spec: struct({ storageClassName: text }) }) }),
    awsElasticBlockStore: struct({ volumeID: text, readOnly: flag }),
    gcePersistentDisk: struct({ pdName: text, readOnly: flag }),
    iscsi: struct({ iqn: text, readOnly: flag }),
    rbd: struct({ pool: text, image: text, readOnly: flag }),
  }),
});
type Volume = z.infer<typeof volume>;

export const volumeMount = z.object({ name: text, mountPath: text });

function inlineDisks({ awsElasticBlockStore: ebs, gcePersistentDisk: gce, iscsi, rbd }: Volume): InlineDisk[] {
  if (ebs) return [{ type: "awsElasticBlockStore", id: ebs.volumeID ?? "", readOnly: ebs.readOnly ?? false }];
  if (gce) return [{ type: "gcePersistentDisk", id: gce.pdName ?? "", readOnly: gce.readOnly ?? false }];
  if (iscsi) return [{ type: "iscsi", id: iscsi.iqn ?? "", readOnly: iscsi.readOnly ?? false }];
  if (rbd) return [{ type: "rbd", id: `${rbd.pool ?? "rbd"}/${rbd.image}`, readOnly: rbd.readOnly ?? false }];
  return [];
}

/** Other volumes are left out, among them the service account's, whose name differs in every pod. */
export const toVolumes = (
  volumes: Volume[],
  mounts: z.infer<typeof volumeMount>[],
): Pick<PodSpecFields, "claims" | "ephemeralVolumes" | "inlineDisks" | "emptyDirs"> => ({
  claims: volumes.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []),
  ephemeralVolumes: volumes
    .filter(({ ephemeral }) => ephemeral)
    .map(({ name, ephemeral }) => ({
      name,
      storageClass: ephemeral?.volumeClaimTemplate?.spec?.storageClassName ?? undefined,
    })),
  inlineDisks: volumes.flatMap(inlineDisks),
  emptyDirs: volumes
    // A bare `emptyDir:` is null, and the API server still makes it one.
    .filter(({ emptyDir }) => emptyDir !== undefined)
    .map(({ name, emptyDir }) => ({
      name,
      inMemory: /^(Memory|HugePages)/.test(emptyDir?.medium ?? ""),
      mountPaths: [...new Set(mounts.filter((mount) => mount.name === name).map(({ mountPath }) => mountPath))],
    })),
});
