import { oneOfEachKind } from "../new-nodes";
import { nodesByName, poolOf } from "../nodes";
import type { ClusterState } from "../state";
import { standingBySize, startTimeOf, type NodeGroup } from "./node-group";

/** The pools that `--autoscaled` names. */
export const declaredGroups = (state: ClusterState): NodeGroup[] =>
  state.autoscaling.pools.map(({ name, max }) => {
    const members = nodesByName(state).filter((node) => poolOf(node) === name);
    return {
      name,
      autoscaler: "the autoscaler",
      confirmed: true,
      members,
      models: members.length >= (max ?? Infinity) ? [] : oneOfEachKind(members),
      standing: members.length > 0 ? standingBySize(members.length, max) : "has no nodes: check the pool's name",
      startMs: startTimeOf(members),
    };
  });
