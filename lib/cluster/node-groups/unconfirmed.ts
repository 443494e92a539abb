import { where } from "../indexes";
import { memo } from "../memo";
import { oneOfEachKind } from "../new-nodes";
import { isControlPlane, nodesByName } from "../nodes";
import type { Deployment } from "../objects";
import type { ClusterState } from "../state";
import { NODE_POOL } from "./karpenter";
import { startTimeOf, type NodeGroup } from "./node-group";
import { isFargateNode } from "./signs";

const isRunning = memo((deployments: readonly Deployment[]) =>
  deployments.some(({ name, replicas }) => replicas > 0 && /cluster-autoscaler|karpenter/.test(name)),
);

function whyUnknown({ gaps }: ClusterState, isKarpenter: boolean): string {
  const source = isKarpenter ? "Karpenter's NodePools" : "the ConfigMap kube-system/cluster-autoscaler-status";
  const isForbidden = gaps.get(isKarpenter ? "NodePool" : "ConfigMap") === "forbidden";
  return isForbidden ? `Sluice may not list ${source}` : `Sluice did not find them in ${source}`;
}

/** Where there are signs of an autoscaler and `known` does not account for it, any other worker may be one that it adds to. */
export function unconfirmedGroups(state: ClusterState, known: readonly NodeGroup[]): NodeGroup[] {
  const statuses = state.all("ConfigMap");
  const hasUnmatchedGroup = statuses
    .flatMap(({ groups }) => groups)
    .some(({ name, size }) => size && known.some((group) => name.includes(group.name) && group.members.length === 0));
  const hasSigns = (): boolean =>
    statuses.length > 0 || isRunning(state.all("Deployment")) || state.find("Node", where.autoscalerMark).length > 0;
  if (known.length > 0 ? !hasUnmatchedGroup : !hasSigns()) return [];

  const covered = new Set(known.flatMap(({ members }) => members));
  const workers = nodesByName(state).filter(
    (node) => !covered.has(node) && !isControlPlane(node) && !isFargateNode(node),
  );
  const karpenters = workers.filter(({ labels }) => NODE_POOL in labels);
  const members = karpenters.length > 0 ? karpenters : workers;
  return [
    {
      name: "unknown",
      autoscaler: karpenters.length > 0 ? "Karpenter" : "the autoscaler",
      confirmed: false,
      members,
      models: oneOfEachKind(members),
      standing: `Its groups and limits are not known: ${whyUnknown(state, karpenters.length > 0)}.`,
      startMs: startTimeOf(members),
    },
  ];
}
