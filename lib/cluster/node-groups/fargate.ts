/** The EKS user guide, "AWS Fargate": a webhook hands matching pods to a scheduler that makes a node for each. */
import { where } from "../indexes";
import { byKey } from "../objects";
import type { PodSpec } from "../pod-spec";
import type { ClusterState } from "../state";
import { startTimeOf, type NodeGroup } from "./node-group";

export const runsOnFargate = ({ spec }: { spec: PodSpec }): boolean => spec.schedulerName === "fargate-scheduler";

export const FARGATE = "Fargate";

export function fargateGroups(state: ClusterState): NodeGroup[] {
  const members = state.find("Node", where.fargate).toSorted(byKey);
  if (members.length === 0) return [];
  const standing = "gives each pod a node of its own";
  // It has no models, since no other pod can have one of its nodes.
  return [
    {
      name: FARGATE,
      autoscaler: FARGATE,
      confirmed: true,
      members,
      models: [],
      standing,
      startMs: startTimeOf(members, 30_000),
    },
  ];
}
