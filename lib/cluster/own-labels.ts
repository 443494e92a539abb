import { where } from "./indexes";
import type { Pod } from "./objects";
import type { PodSource } from "./owners/owner";
import type { Labels } from "./selector";
import type { ClusterState } from "./state";

/** More replicas add nothing to the evidence, and a workload can have thousands. */
const MOST_COMPARED = 20;

/**
 * A label that someone put on one live pod does not pass to its replacement. Admission and operators label all of a
 * workload's pods, so only one that a Ready sibling lacks is taken for such.
 */
export function withoutOwnLabels(state: ClusterState, labels: Labels, model: Pod, source: PodSource): Labels {
  const isGiven = (key: string): boolean =>
    Object.hasOwn(source.template.labels, key) || Object.hasOwn(source.labels ?? {}, key);
  const added = Object.keys(labels).filter((key) => !isGiven(key));
  if (added.length === 0 || !model.owner) return labels;
  const siblings = state.find("Pod", where.owner(model.owner.uid)).slice(0, MOST_COMPARED);
  // An older pod may be from before an injector was installed.
  const witnesses = siblings.filter(({ ready, createdAt }) => ready && createdAt >= model.createdAt);
  const own = added.filter((key) => witnesses.some((sibling) => !Object.hasOwn(sibling.labels, key)));
  return own.length === 0 ? labels : Object.fromEntries(Object.entries(labels).filter(([key]) => !own.includes(key)));
}
