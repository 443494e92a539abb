import { z } from "zod";
import type { InlineDisk, Mount, PodSpecFields } from "@/lib/cluster/pod-spec";
import { flag, optional, struct, text } from "./fields";
import { mountedSources } from "./pod-needs";

export const volume = z.object({
  name: text,
  ...optional({
    emptyDir: struct({ medium: text }),
    persistentVolumeClaim: z.object({ claimName: text, readOnly: flag.nullish() }),
    hostPath: struct({ path: text, type: text }),
    ephemeral: struct({ volumeClaimTemplate: struct({ spec: struct({ storageClassName: text }) }) }),
    awsElasticBlockStore: struct({ volumeID: text, readOnly: flag }),
    gcePersistentDisk: struct({ pdName: text, readOnly: flag }),
    iscsi: struct({ iqn: text, readOnly: flag }),
    rbd: struct({ pool: text, image: text, readOnly: flag }),
    nfs: struct({ server: text }),
    ...mountedSources,
  }),
});
type Volume = z.infer<typeof volume>;

export const volumeMount = z.object({ name: text, mountPath: text, readOnly: flag.nullish() });

function inlineDisks({ awsElasticBlockStore: ebs, gcePersistentDisk: gce, iscsi, rbd }: Volume): InlineDisk[] {
  if (ebs) return [{ type: "awsElasticBlockStore", id: ebs.volumeID ?? "", readOnly: ebs.readOnly ?? false }];
  if (gce) return [{ type: "gcePersistentDisk", id: gce.pdName ?? "", readOnly: gce.readOnly ?? false }];
  if (iscsi) return [{ type: "iscsi", id: iscsi.iqn ?? "", readOnly: iscsi.readOnly ?? false }];
  if (rbd) return [{ type: "rbd", id: `${rbd.pool ?? "rbd"}/${rbd.image}`, readOnly: rbd.readOnly ?? false }];
  return [];
}

type Volumes = Pick<
  PodSpecFields,
  "claims" | "readOnlyClaims" | "ephemeralVolumes" | "inlineDisks" | "emptyDirs" | "hostPaths" | "nfsServers"
>;

/** Other volumes are left out, among them the service account's, whose name differs in every pod. */
export function toVolumes(
  volumes: Volume[],
  containers: { name?: string | null; volumeMounts?: z.infer<typeof volumeMount>[] | null }[],
): Volumes {
  const mountsOf = (volume: string): Mount[] =>
    containers.flatMap(({ name, volumeMounts }) =>
      (volumeMounts ?? [])
        .filter((mount) => mount.name === volume)
        .map(({ mountPath, readOnly }) => ({ container: name ?? "", path: mountPath, readOnly: readOnly ?? false })),
    );
  const isReadOnly = (mounts: Mount[]): boolean => mounts.length > 0 && mounts.every(({ readOnly }) => readOnly);
  return {
    claims: volumes.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []),
    readOnlyClaims: volumes.flatMap(({ name, persistentVolumeClaim: claim }) =>
      claim && (claim.readOnly || isReadOnly(mountsOf(name))) ? claim.claimName : [],
    ),
    ephemeralVolumes: volumes
      .filter(({ ephemeral }) => ephemeral)
      .map(({ name, ephemeral }) => ({
        name,
        storageClass: ephemeral?.volumeClaimTemplate?.spec?.storageClassName ?? undefined,
        mounts: mountsOf(name),
      })),
    nfsServers: volumes.flatMap(({ nfs }) => nfs?.server ?? []),
    inlineDisks: volumes.flatMap(inlineDisks),
    emptyDirs: volumes
      // A bare `emptyDir:` is null, and the API server still makes it one.
      .filter(({ emptyDir }) => emptyDir !== undefined)
      .map(({ name, emptyDir }) => ({
        name,
        inMemory: /^(Memory|HugePages)/.test(emptyDir?.medium ?? ""),
        mounts: mountsOf(name),
      })),
    hostPaths: volumes.flatMap(({ name, hostPath }) =>
      hostPath ? { name, path: hostPath.path ?? "", type: hostPath.type ?? "", mounts: mountsOf(name) } : [],
    ),
  };
}
