import { ANNOTATIONS } from "./annotations";
import { where } from "./indexes";
import { byKey, keyOf, type Claim, type Pod, type StorageClass, type Volume } from "./objects";
import { isFinished } from "./pods";
import type { ClusterState } from "./state";

/** The pod's claims that exist, those of its generic ephemeral volumes included. */
export const claimsOf = (state: ClusterState, pod: Pod): Claim[] =>
  [...pod.spec.claims, ...pod.spec.ephemeralVolumes.map(({ name }) => `${pod.name}-${name}`)].flatMap(
    (name) => state.get("PersistentVolumeClaim", keyOf(pod.namespace, name)) ?? [],
  );

export const volumeOf = (state: ClusterState, { volumeName }: { volumeName?: string }): Volume | undefined =>
  volumeName === undefined ? undefined : state.get("PersistentVolume", volumeName);

/** The pods that hold a claim on some node, terminating ones included. */
export const holdersOf = (state: ClusterState, claim: Claim): Pod[] =>
  state
    .find("Pod", where.claim(claim.namespace, claim.name))
    .filter((pod) => pod.node !== undefined && !isFinished(pod))
    .sort(byKey);

/** The class that a new claim gets: without a name, the newest default. */
export function classForNewClaim(state: ClusterState, name: string | undefined): StorageClass | undefined {
  if (name !== undefined) return state.get("StorageClass", name);
  const defaults = state
    .all("StorageClass")
    .filter((one) => one.annotations[ANNOTATIONS.defaultStorageClass] === "true");
  return defaults.sort((a, b) => b.createdAt - a.createdAt || byKey(a, b))[0];
}

/** As a node lists it in `status.volumesAttached`. */
export const attachmentName = ({ driver, handle }: NonNullable<Volume["csi"]>): string =>
  `kubernetes.io/csi/${driver}^${handle}`;

/** The attach-detach controller goes by the volume's access modes. The scheduler does not look at them. */
function attachesToOneNode(state: ClusterState, claim: Claim): boolean {
  const volume = volumeOf(state, claim);
  if (!volume?.attaches || volume.accessModes.some((mode) => mode.endsWith("Many"))) return false;
  // Some drivers attach nothing, which shows once their volume is in use on two nodes.
  return new Set(holdersOf(state, claim).flatMap(({ ready, node }) => (ready ? [node] : []))).size <= 1;
}

/** The other pods that hold one of this pod's single-node volumes. */
export const sharersOf = (state: ClusterState, pod: Pod): { claim: Claim; holder: Pod }[] =>
  claimsOf(state, pod).flatMap((claim) => {
    const others = holdersOf(state, claim).filter(({ uid }) => uid !== pod.uid);
    return others.length > 0 && attachesToOneNode(state, claim) ? others.map((holder) => ({ claim, holder })) : [];
  });
