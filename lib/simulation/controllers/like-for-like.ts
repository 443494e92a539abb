import { keyOf } from "@/lib/cluster/objects";
import { livePod } from "@/lib/cluster/pods";
import { replacementFor } from "@/lib/cluster/replacement";
import { builtInKind } from "@/lib/cluster/workloads";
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
    const kind = builtInKind(pod.owner);
    const keepsName = kind === undefined || kind === "StatefulSet";
    if ((keepsName || kind === "DaemonSet") && livePod(state, pod)) continue;
    const prefix = { key: keyOf(pod.namespace, pod.owner.name), name: pod.owner.name };
    const name = keepsName ? pod.name : world.generateName("Pod", prefix);
    vacancies.fill({ ...created, name, key: keyOf(pod.namespace, name) }, pod);
  }
}
