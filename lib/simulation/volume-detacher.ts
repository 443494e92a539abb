import { where } from "@/lib/cluster/indexes";
import type { Pod, Volume } from "@/lib/cluster/objects";
import { isFinished, podsOn } from "@/lib/cluster/pods";
import { attachmentName, claimsOf, volumeOf } from "@/lib/cluster/volumes";
import { hasLeftNode, type Actor, type World } from "./world";

/** Detaches a volume once the last pod that uses it on a node has stopped. */
export class VolumeDetacher implements Actor {
  constructor(private readonly world: World) {}

  podChanged(before: Pod | undefined, after: Pod | undefined): void {
    if (!hasLeftNode(before, after)) return;
    const { clock } = this.world;
    for (const volume of this.volumesOf(before)) clock.at(clock.now, () => this.detach(volume, before.node));
  }

  private volumesOf(pod: Pod): Volume[] {
    return claimsOf(this.world.state, pod).flatMap((claim) => volumeOf(this.world.state, claim) ?? []);
  }

  private detach(volume: Volume, name: string): void {
    const { state } = this.world;
    if (podsOn(state, name).some((pod) => !isFinished(pod) && this.volumesOf(pod).includes(volume))) return;
    for (const { kind, key, volumeName } of state.find("VolumeAttachment", where.node(name)))
      if (volumeName === volume.name) state.remove(kind, key);
    const node = state.get("Node", name);
    const listed = volume.csi && attachmentName(volume.csi);
    if (listed && node?.attachedVolumes.includes(listed))
      this.world.updateNode(node, { attachedVolumes: node.attachedVolumes.filter((other) => other !== listed) });
  }
}
