import type { Load } from "@/lib/api/common";
import type { NodeLoad } from "@/lib/api/preview";
import { addedBy, isAutoscaled } from "@/lib/cluster/new-nodes";
import { nodesByName, requestedOn, zoneOf } from "@/lib/cluster/nodes";
import type { Resources } from "@/lib/cluster/pod-spec";
import type { Prediction } from "../outcomes/prediction";

const MOST_LISTED = 200;

const loadOf = ({ cpu = 0, memory = 0, pods = 0 }: Resources): Load => ({ cpu, memory, pods });

export function* loadsOf({ state, nodes, after, touched }: Prediction): Generator<void, NodeLoad[]> {
  const all = nodesByName(after);
  const drained = new Set(nodes);
  const loads: NodeLoad[] = [];
  for (const node of all) {
    const { name } = node;
    if (all.length > MOST_LISTED && !drained.has(name) && !touched.has(name) && addedBy(node) === undefined) continue;
    loads.push({
      node: name,
      zone: zoneOf(node) ?? null,
      drained: drained.has(name),
      added: addedBy(node) === undefined ? undefined : isAutoscaled(node) ? "autoscaled" : "supposed",
      allocatable: loadOf((state.get("Node", name) ?? node).allocatable),
      before: loadOf(requestedOn(state, name)),
      after: loadOf(requestedOn(after, name)),
    });
    yield;
  }
  return loads;
}
