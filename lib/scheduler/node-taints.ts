import { memo } from "@/lib/cluster/memo";
import type { Node, Pod } from "@/lib/cluster/objects";
import { CORDON_TAINT, tolerates, type Taint } from "@/lib/cluster/taints";
import type { Change } from "@/lib/cluster/state";

const CONDITION_TAINTS: Readonly<Record<string, string>> = {
  "Ready=False": "node.kubernetes.io/not-ready",
  "Ready=Unknown": "node.kubernetes.io/unreachable",
  "MemoryPressure=True": "node.kubernetes.io/memory-pressure",
  "DiskPressure=True": "node.kubernetes.io/disk-pressure",
  "PIDPressure=True": "node.kubernetes.io/pid-pressure",
  "NetworkUnavailable=True": "node.kubernetes.io/network-unavailable",
};

/** The taints that keep pods off, with those that the node controller is about to derive from cordon and conditions. */
const barriersOf = memo((node: Node): readonly Taint[] => {
  const derived = [{ type: "Ready", status: node.ready }, ...node.conditions].flatMap(({ type, status }): Taint[] => {
    const key = CONDITION_TAINTS[`${type}=${status}`];
    return key ? [{ key, value: "", effect: "NoSchedule" }] : [];
  });
  const stored = node.taints.filter(({ key, effect }) => effect !== "PreferNoSchedule" && key !== CORDON_TAINT.key);
  return [...stored, ...derived, ...(node.unschedulable ? [CORDON_TAINT] : [])];
});

export const untoleratedTaint = (pod: Pod, node: Node): Taint | undefined =>
  barriersOf(node).find((taint) => !tolerates(pod.spec.tolerations, taint));

const barriersKeyOf = memo((node: Node) => JSON.stringify([node.unschedulable, barriersOf(node)]));

/** How many nodes have each set of cordon and taints, with one of them to stand for all. */
export class BarrierCounts {
  private constructor(private readonly groups = new Map<string, { like: Node; nodes: number }>()) {}

  static readonly of = memo((nodes: readonly Node[]) => new BarrierCounts().after(nodes.map((after) => ({ after }))));

  after(changes: readonly Change[]): BarrierCounts {
    if (changes.length === 0) return this;
    const counts = new BarrierCounts(new Map(this.groups));
    for (const { before, after } of changes) {
      if (before?.kind === "Node") counts.add(before, -1);
      if (after?.kind === "Node") counts.add(after, 1);
    }
    return counts;
  }

  all(): { like: Node; nodes: number }[] {
    return [...this.groups.values()].filter(({ nodes }) => nodes > 0);
  }

  private add(node: Node, more: number): void {
    const key = barriersKeyOf(node);
    const { like = node, nodes = 0 } = this.groups.get(key) ?? {};
    this.groups.set(key, { like, nodes: nodes + more });
  }
}
