import { where } from "@/lib/cluster/indexes";
import type { DaemonSet } from "@/lib/cluster/objects";
import { isActive } from "@/lib/cluster/pods";
import { daemonPodFor, startOn } from "@/lib/scheduler/new-nodes";
import type { World } from "../world";
import { isSameTemplate } from "./restart";

/** A daemon pod takes its share even of a node that is full, so that no room is counted on twice. */
export function runDaemons({ state, clock }: World, set: DaemonSet, old?: DaemonSet): void {
  const revised = old !== undefined && !isSameTemplate(old.template, set.template);
  const pods = state.find("Pod", where.owner(set.uid)).filter(isActive);
  if (revised) for (const { key } of pods) state.remove("Pod", key);
  const served = new Set(revised ? [] : pods.map(({ node }) => node));
  for (const node of state.all("Node")) {
    const pod = served.has(node.name) ? undefined : daemonPodFor(state, set, node);
    if (pod) startOn(state, pod, node, clock.now);
  }
}
