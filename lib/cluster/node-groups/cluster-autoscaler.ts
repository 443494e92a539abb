import { addedBy, BY_A_PERSON, oneOfEachKind } from "../new-nodes";
import { nodesByName, poolOf, zoneOf } from "../nodes";
import type { AutoscalerStatus, Node } from "../objects";
import type { ClusterState } from "../state";
import { NO_MODEL, standingBySize, startTimeOf, type NodeGroup } from "./node-group";

/**
 * github.com/kubernetes/autoscaler at f7bb0c3623: cluster-autoscaler/clusterstate/utils/status.go, and
 * core/scaleup/orchestrator/orchestrator.go, which tries a pod against each group's own template.
 */

/** A running autoscaler stamps its status every few seconds, and one that has crashed or been removed leaves it behind. */
const STALE_AFTER_MS = 20 * 60_000;

function whySilent(state: ClusterState, { writtenAt }: AutoscalerStatus): string | undefined {
  const joined = state.all("Node").flatMap((node) => (addedBy(node) === undefined ? node.createdAt : []));
  const isStale =
    Math.max(state.snapshot?.takenAt ?? state.currentAt ?? 0, ...joined) > (writtenAt ?? Infinity) + STALE_AFTER_MS;
  return isStale ? "does not grow, since cluster-autoscaler has stopped writing its status" : undefined;
}

/** GKE names a group by its URL, and Cluster API by its kind and namespace. */
const shortName = (group: string): string => group.slice(group.lastIndexOf("/") + 1).replace(/-grp$/, "");

const dashed = (text: string): string => `-${text.toLowerCase().replace(/[^a-z0-9]+/g, "-")}-`;

/**
 * The status does not say which nodes are in a group, but the cloud's name for it does: it is the pool's name, begins
 * the nodes' names (GKE, AKS, Cluster API), or holds the pool's name and perhaps the zone's (EKS, kOps).
 */
function membersOf(group: string, nodes: readonly Node[]): Node[] {
  const name = shortName(group);
  const inPool = (pool: string | undefined): Node[] => nodes.filter((node) => pool && poolOf(node) === pool);
  const prefix = name.endsWith("-vmss") ? name : `${name}-`;
  const exact = [inPool(name), nodes.filter((node) => node.name.startsWith(prefix))].find(({ length }) => length > 0);
  if (exact) return exact;
  const mentions = (part: string | undefined): part is string => !!part && dashed(name).includes(dashed(part));
  const pools = [...new Set(nodes.map(poolOf))].filter(mentions);
  const pool = inPool(pools.sort((a, b) => b.length - a.length)[0]);
  const zonal = pool.filter((node) => dashed(group).includes(dashed(zoneOf(node) ?? "?")));
  return zonal.length > 0 ? zonal : pool;
}

export function clusterAutoscalerGroups(state: ClusterState): NodeGroup[] {
  const listed = state.all("ConfigMap").flatMap((status) => {
    const silence = whySilent(state, status);
    return status.groups.map((group) => ({ ...group, halted: silence ?? group.halted }));
  });
  // The name of an empty group may well hold that of another group's pool.
  const matched = listed.map((group) => ({
    ...group,
    members: group.size === 0 ? [] : membersOf(group.name, nodesByName(state)),
  }));
  return matched.map(({ name: id, size: target, max, halted, members }): NodeGroup => {
    const name = shortName(id);
    const real = members.filter((node) => addedBy(node) === undefined);
    const supposed = members.filter((node) => [name, BY_A_PERSON].includes(addedBy(node) ?? "?"));
    // Where several groups make up one pool, its size says nothing of theirs.
    const sharesPool = matched.some((other) => other.name !== id && other.members[0] === members[0]);
    const size = Math.max(target ?? 0, sharesPool ? 0 : real.length) + supposed.length;
    return {
      name,
      autoscaler: "cluster-autoscaler",
      confirmed: true,
      members,
      models: halted || size >= (max ?? Infinity) ? [] : oneOfEachKind(members),
      standing: halted ?? (real.length > 0 ? standingBySize(size, max) : NO_MODEL),
      startMs: startTimeOf(real),
    };
  });
}
