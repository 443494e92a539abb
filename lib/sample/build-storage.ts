import { HOSTNAME, object, ZONE, type ObjectOptions } from "./build-objects";
import type { Json, Manifest } from "./manifest";

const DRIVER = "disk.example.com";

export interface VolumeOptions extends ObjectOptions {
  /** A network disk that only this zone's nodes reach. */
  zone?: string;
  /** A local disk of this node. */
  node?: string;
  accessMode?: "ReadWriteOnce" | "ReadWriteOncePod" | "ReadWriteMany" | "ReadOnlyMany";
  storageClass?: string;
  size?: string;
}

const reachableFrom = (key: string, value: string): Json => ({
  required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: "In", values: [value] }] }] },
});

/** A volume and the claim that is bound to it, both called `name`. `patch` is merged into the volume. */
export function volume(name: string, options: VolumeOptions = {}): Manifest[] {
  const { namespace = "default", zone, node, accessMode = "ReadWriteOnce", size = "1Gi", patch } = options;
  const shared = { accessModes: [accessMode], storageClassName: options.storageClass ?? "" };
  const source = node
    ? { local: { path: `/mnt/${name}` }, nodeAffinity: reachableFrom(HOSTNAME, node) }
    : { csi: { driver: DRIVER, volumeHandle: name }, nodeAffinity: zone && reachableFrom(ZONE, zone) };
  const disk = { ...shared, ...source, capacity: { storage: size }, claimRef: { namespace, name } };
  const claim = { ...shared, volumeName: name, resources: { requests: { storage: size } } };
  return [
    object(["v1", "PersistentVolume"], name, { spec: disk }, { patch }),
    object(["v1", "PersistentVolumeClaim"], name, { spec: claim }, { namespace }),
  ];
}

export const storageClass = (name: string, fields?: Json): Manifest =>
  object(["storage.k8s.io/v1", "StorageClass"], name, {
    provisioner: DRIVER,
    volumeBindingMode: "WaitForFirstConsumer",
    ...fields,
  });

/** How many of `volume`'s network disks a node can attach. */
export const attachLimit = (node: string, count: number): Manifest =>
  object(["storage.k8s.io/v1", "CSINode"], node, {
    spec: { drivers: [{ name: DRIVER, nodeID: node, allocatable: { count } }] },
  });
