import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { keyOf, type Claim, type Node, type Pod, type StorageClass, type Volume } from "@/lib/cluster/objects";
import { matches, type NodeSelector } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { classForNewClaim, volumeOf } from "@/lib/cluster/volumes";
import type { Filter } from "../plugin";
import type { ClaimTrouble, Rejection } from "../rejection";

type Reach = (node: Node) => Rejection | undefined;
type Need = Pick<Claim, "key" | "name" | "bytes" | "accessModes" | "storageClass">;

/** Every claim must be usable, and its volume within the node's reach. What could not be listed is not checked. */
export const volumeBinding: Filter = (pod, state) => {
  const reaches = [
    ...pod.spec.claims.map((name) => reachOfClaim(state, pod, name)),
    ...pod.spec.ephemeralVolumes.map((volume) => reachOfEphemeral(state, pod, volume)),
  ].filter((reach) => reach !== undefined);
  if (reaches.length === 0) return undefined;
  return ({ node }) => reaches.reduce<Rejection | undefined>((found, reach) => found ?? reach(node), undefined);
};

/** Volumes are matched against a node's labels alone, so `matchFields` always holds. */
const isWithin = (terms: NodeSelector | undefined, node: Node): boolean =>
  terms?.some(({ labels, fields }) => labels.length + fields.length > 0 && matches(labels, node.labels)) ?? true;

function reachOfClaim(state: ClusterState, pod: Pod, name: string): Reach | undefined {
  const unusable =
    (trouble: ClaimTrouble): Reach =>
    () => ({ reason: "claim-unusable", claim: name, trouble });
  const claim = state.get("PersistentVolumeClaim", keyOf(pod.namespace, name));
  if (!claim) return state.gaps.has("PersistentVolumeClaim") ? undefined : unusable("missing");
  if (claim.lost) return unusable("lost");
  if (claim.deletedAt !== undefined) return unusable("being deleted");

  if (claim.bound) {
    const volume = volumeOf(state, claim);
    if (!volume) return state.gaps.has("PersistentVolume") ? undefined : unusable("bound to a missing volume");
    const elsewhere: Rejection = { reason: "volume-elsewhere", claim: name, volume: volume.name, local: volume.local };
    return (node) => (isWithin(volume.nodeAffinity, node) ? undefined : elsewhere);
  }

  if (state.gaps.has("StorageClass")) return undefined;
  const storageClass = state.get("StorageClass", claim.storageClass ?? "");
  if (!storageClass?.waitsForConsumer || claim.volumeName) return unusable("unbound");
  const selected = claim.annotations[ANNOTATIONS.selectedNode];
  const reach = reachOfNewVolume(state, claim, storageClass);
  return (node) => (selected && selected !== node.name ? { reason: "no-volume", claim: name } : reach?.(node));
}

/** Each pod gets a fresh claim for an ephemeral volume, so the old pod's volume does not constrain it. */
function reachOfEphemeral(
  state: ClusterState,
  pod: Pod,
  volume: Pod["spec"]["ephemeralVolumes"][number],
): Reach | undefined {
  const name = `${pod.name}-${volume.name}`;
  const key = keyOf(pod.namespace, name);
  if (state.get("PersistentVolumeClaim", key)?.owner?.uid === pod.uid) return reachOfClaim(state, pod, name);
  if (state.gaps.has("StorageClass")) return undefined;
  const storageClass = classForNewClaim(state, volume.storageClass);
  const need = { key, name, bytes: 0, accessModes: [], storageClass: storageClass?.name ?? volume.storageClass };
  return reachOfNewVolume(state, need, storageClass);
}

function reachOfNewVolume(state: ClusterState, need: Need, storageClass?: StorageClass): Reach | undefined {
  const provisions = storageClass !== undefined && storageClass.provisioner !== "kubernetes.io/no-provisioner";
  if (provisions ? !storageClass.allowedTopologies : state.gaps.has("PersistentVolume")) return undefined;
  const available = state.all("PersistentVolume").filter((volume) => satisfies(volume, need));
  return (node) =>
    (provisions && isWithin(storageClass.allowedTopologies, node)) ||
    available.some(({ nodeAffinity }) => isWithin(nodeAffinity, node))
      ? undefined
      : { reason: "no-volume", claim: need.name };
}

const satisfies = (volume: Volume, need: Need): boolean =>
  (volume.claim ?? need.key) === need.key &&
  volume.deletedAt === undefined &&
  (volume.storageClass ?? "") === (need.storageClass ?? "") &&
  volume.bytes >= need.bytes &&
  need.accessModes.every((mode) => volume.accessModes.includes(mode));
