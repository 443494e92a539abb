import type { ClusterState } from "../state";
import { clusterAutoscalerGroups } from "./cluster-autoscaler";
import { declaredGroups } from "./declared";
import { fargateGroups } from "./fargate";
import { karpenterGroups } from "./karpenter";
import type { NodeGroup } from "./node-group";
import { unconfirmedGroups } from "./unconfirmed";

/** What an autoscaler says of a node's group comes before what a setting does. */
function findGroups(state: ClusterState): NodeGroup[] {
  const { without } = state.autoscaling;
  if (without === "any") return fargateGroups(state);
  const read = [...karpenterGroups(state), ...clusterAutoscalerGroups(state)];
  const covered = new Set(read.flatMap(({ members }) => members));
  const known = [...read, ...declaredGroups(state).filter(({ members }) => !members.some((node) => covered.has(node)))];
  return [...known, ...(without ? [] : unconfirmedGroups(state, known)), ...fargateGroups(state)];
}

const newCache = (): { sources?: readonly unknown[]; groups: NodeGroup[] } => ({ groups: [] });

/** The same list for as long as nothing that it comes from changes. */
export function nodeGroups(state: ClusterState): readonly NodeGroup[] {
  const cache = state.companion(newCache);
  const kinds = ["Node", "ConfigMap", "NodePool", "Deployment"] as const;
  const sources = [state.autoscaling, ...kinds.map((kind) => state.all(kind))];
  if (!cache.sources?.every((source, index) => source === sources[index]))
    Object.assign(cache, { sources, groups: findGroups(state) });
  return cache.groups;
}

export const describeGroup = ({ name, confirmed, standing }: NodeGroup): string =>
  confirmed ? `Group ${name} ${standing}.` : standing;

export function withoutAutoscalers(state: ClusterState, without: "unconfirmed" | "any"): ClusterState {
  const fork = state.fork();
  fork.autoscaling = { ...state.autoscaling, without };
  return fork;
}
