import type { Manifest } from "@/lib/sample/manifest";
import type { Api } from "./api";
import type { PodEvent } from "./events";
import { VOLUMES } from "./paths";
import { isFinished, volumesOf } from "./pods";
import { uidOf, type Watch } from "./watch";

const DISKS = ["csi", "awsElasticBlockStore", "gcePersistentDisk", "azureDisk", "iscsi", "fc"];

const isSingleNodeDisk = ({ spec = {} }: Manifest): boolean =>
  DISKS.some((source) => source in spec) && !(spec.accessModes as string[]).some((mode) => mode.endsWith("Many"));

/** Stands in for the attach-detach controller and the storage drivers: a single-node disk is on one node at a time. */
export class Attachments {
  private volumes?: Watch;
  /** The pods that have their disks, by UID. */
  private readonly holders = new Map<string, Manifest>();

  async start(api: Api): Promise<void> {
    this.volumes = await api.watch(VOLUMES);
  }

  /** The controller's event, if one of the pod's disks is in use on another node. */
  conflictOf(pod: Manifest): PodEvent | undefined {
    for (const disk of this.disksOf(pod)) {
      const others = [...this.holders.values()].filter(
        (holder) => holder.spec?.nodeName !== pod.spec?.nodeName && this.disksOf(holder).includes(disk),
      );
      if (others.length === 0) continue;
      const users = others.map(({ metadata }) => metadata.name).join(", ");
      const message = `Multi-Attach error for volume "${disk.metadata.name}" Volume is already used by pod(s) ${users}`;
      return { type: "Warning", component: "attachdetach-controller", reason: "FailedAttachVolume", message };
    }
    return undefined;
  }

  attach(pod: Manifest): void {
    if (pod.spec?.volumes) this.holders.set(uidOf(pod), pod);
  }

  /** Whether this change to a pod has made it let go of its disks. */
  release(pod: Manifest, gone: boolean): boolean {
    return (gone || isFinished(pod)) && this.holders.delete(uidOf(pod));
  }

  private disksOf(pod: Manifest): Manifest[] {
    return volumesOf(pod, this.volumes?.items ?? []).filter(isSingleNodeDisk);
  }
}
