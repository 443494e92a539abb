import { keyOf } from "@/lib/cluster/objects";
import { ownerOf } from "@/lib/cluster/owners/list";
import { livePod } from "@/lib/cluster/pods";
import { replacementFor } from "@/lib/cluster/replacement";
import type { Sync } from "./sync";

/**
 * For DaemonSets and for owners that cannot be seen into. The kinds that are known to do so replace a pod at once;
 * any other is taken to wait until the pod is gone, and to reuse its name.
 */
export function syncLikeForLike({ world, vacancies }: Sync): void {
  const { state } = world;
  for (const pod of vacancies.pods) {
    const created = replacementFor(state, pod);
    if (!created || !pod.owner) {
      vacancies.close({ reason: "no-owner" }, [pod]);
      continue;
    }
    const owner = ownerOf(pod.owner);
    const keepsName = !owner.cachedAs || owner.keepsNames;
    if ((keepsName || owner.staysOnNode) && livePod(state, pod)) continue;
    const prefix = { key: keyOf(pod.namespace, pod.owner.name), name: pod.owner.name };
    const name = keepsName ? pod.name : world.generateName("Pod", prefix);
    vacancies.fill({ ...created, name, key: keyOf(pod.namespace, name) }, pod);
  }
}
