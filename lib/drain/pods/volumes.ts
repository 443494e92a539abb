import { where } from "@/lib/cluster/indexes";
import type { Pod } from "@/lib/cluster/objects";
import { isFinished, podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { attachmentName, claimsOf } from "@/lib/cluster/volumes";

const volumesOf = (state: ClusterState, pod: Pod): string[] =>
  claimsOf(state, pod).flatMap(({ volumeName }) => volumeName ?? []);

function isAttached(state: ClusterState, volume: string, node: string): boolean {
  if (state.find("VolumeAttachment", where.node(node)).some(({ volumeName }) => volumeName === volume)) return true;
  const csi = state.get("PersistentVolume", volume)?.csi;
  const attached = state.get("Node", node)?.attachedVolumes ?? [];
  return csi !== undefined && attached.includes(attachmentName(csi));
}

export const attachedVolumes = (state: ClusterState, pod: Pod, node: string): string[] =>
  volumesOf(state, pod).filter((volume) => isAttached(state, volume, node));

/** A volume that another pod on the node still mounts is not going to detach, and is not waited for. */
export const stillDetaching = (state: ClusterState, volumes: readonly string[], node: string): string[] =>
  volumes.filter(
    (volume) =>
      isAttached(state, volume, node) &&
      !podsOn(state, node).some((pod) => !isFinished(pod) && volumesOf(state, pod).includes(volume)),
  );
