import { isOneOff } from "@/lib/cluster/completion";
import { where } from "@/lib/cluster/indexes";
import { keyOf, type Pod } from "@/lib/cluster/objects";
import { scaleOver } from "@/lib/cluster/owners/by-contract";
import { ownerOf } from "@/lib/cluster/owners/list";
import { isActive, livePod } from "@/lib/cluster/pods";
import { replacementFor } from "@/lib/cluster/replacement";
import type { ClusterState } from "@/lib/cluster/state";
import type { World } from "../world";
import type { Sync } from "./sync";

/** The new pod under a name that its owner generates. */
export function renamed(world: World, pod: Pod): Pod {
  const prefix = pod.owner?.name ?? pod.name;
  const name = world.generateName("Pod", { key: keyOf(pod.namespace, prefix), name: prefix });
  return { ...pod, name, key: keyOf(pod.namespace, name) };
}

function isUnwanted(state: ClusterState, pod: Pod): boolean {
  const wanted = scaleOver(state, pod)?.replicas;
  if (wanted === undefined) return isOneOff(state, pod);
  return state.find("Pod", where.owner(pod.owner?.uid ?? "")).filter(isActive).length >= wanted;
}

/** An owner of replicas generates their names, unless it numbers them. Of any other, the slower way is assumed. */
function keepsName(state: ClusterState, pod: Pod): boolean {
  const { keepsNames, cachedAs } = ownerOf(pod.owner);
  return keepsNames ?? (!cachedAs && (!scaleOver(state, pod) || /-\d{1,4}$/.test(pod.name)));
}

/** For DaemonSets and for owners that cannot be seen into. A name is reused only once its pod is gone. */
export function syncLikeForLike({ world, vacancies }: Sync): void {
  const { state } = world;
  for (const pod of vacancies.pods) {
    const created = replacementFor(state, pod);
    const reusesName = keepsName(state, pod);
    if (isUnwanted(state, pod)) vacancies.close({ reason: "not-wanted" }, [pod]);
    else if (!created) vacancies.close({ reason: "no-owner" }, [pod]);
    else if ((reusesName || ownerOf(pod.owner).staysOnNode) && livePod(state, pod)) continue;
    else vacancies.fill(reusesName ? { ...created, name: pod.name, key: pod.key } : renamed(world, created), pod);
  }
}
