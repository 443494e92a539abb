import { where } from "@/lib/cluster/indexes";
import { keyOf, type Pod } from "@/lib/cluster/objects";
import { isFinished } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { claimsOf, classForNewClaim, volumeOf } from "@/lib/cluster/volumes";
import type { Filter } from "../plugin";
import type { InlineDisk } from "@/lib/cluster/pod-spec";

interface Disk {
  driver: string;
  handle: string;
}

/** Kubernetes counts these inline disks against the CSI drivers that have taken them over. */
const MIGRATED: Partial<Record<InlineDisk["type"], string>> = {
  awsElasticBlockStore: "ebs.csi.aws.com",
  gcePersistentDisk: "pd.csi.storage.gke.io",
};

/** A claim that has no volume yet counts against the provisioner of its class. */
function disksOf(state: ClusterState, pod: Pod): Disk[] {
  const claims = claimsOf(state, pod);
  const existing = claims.flatMap((claim) => {
    const volume = volumeOf(state, claim);
    if (volume) return volume.csi ?? [];
    const driver = state.get("StorageClass", claim.storageClass ?? "")?.provisioner;
    return driver ? { driver, handle: claim.key } : [];
  });
  const toCome = pod.spec.ephemeralVolumes.flatMap(({ name, storageClass }) => {
    const handle = keyOf(pod.namespace, `${pod.name}-${name}`);
    const driver = classForNewClaim(state, storageClass)?.provisioner;
    return driver && !claims.some(({ key }) => key === handle) ? { driver, handle } : [];
  });
  const inline = pod.spec.inlineDisks.flatMap(({ type, id }) => {
    const driver = MIGRATED[type];
    return driver ? { driver, handle: id.replace(/^aws:\/\/.*\//, "") } : [];
  });
  return [...existing, ...toCome, ...inline];
}

const handles = (disks: readonly Disk[], driver: string): Set<string> =>
  new Set(disks.filter((disk) => disk.driver === driver).map(({ handle }) => handle));

/** Each CSI driver attaches only so many volumes to a node. One that a pod there uses already is free. */
export const nodeVolumeLimits: Filter = (pod, state) => {
  const wanted = disksOf(state, pod);
  if (wanted.length === 0) return undefined;
  return ({ node, residents }) => {
    for (const [driver, limit] of Object.entries(state.get("CSINode", node.name)?.limits ?? {})) {
      const mounted = residents.flatMap((other) => (isFinished(other) ? [] : disksOf(state, other)));
      const inUse = handles(mounted, driver);
      const added = [...handles(wanted, driver)].filter((handle) => !inUse.has(handle)).length;
      const attached = state
        .find("VolumeAttachment", where.node(node.name))
        .flatMap((one) => volumeOf(state, one)?.csi ?? []);
      const needed = handles([...mounted, ...attached], driver).size + added;
      if (added > 0 && needed > limit) return { reason: "attach-limit", driver, limit, needed };
    }
    return undefined;
  };
};
