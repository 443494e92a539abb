import { where } from "@/lib/cluster/indexes";
import type { ClusterObject } from "@/lib/cluster/objects";
import { isActive } from "@/lib/cluster/pods";
import { matches, type Labels, type Selector } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";

type ByNode = Map<string, number>;

/** Follows the owners that have been asked about, so that placing a replica takes no pass over all the others. */
class ReplicaCounts {
  /** By the owner's UID, then by the labels that its pods share. */
  private readonly owners = new Map<string, Map<Labels, ByNode>>();

  constructor(private readonly state: ClusterState) {
    state.subscribe(({ before, after }) => {
      this.count(before, -1);
      this.count(after, 1);
    });
  }

  of(owner: string, selector: Selector): ByNode {
    this.state.reads?.note("Pod", where.owner(owner));
    if (!this.owners.has(owner)) {
      this.owners.set(owner, new Map());
      for (const pod of this.state.find("Pod", where.owner(owner))) this.count(pod, 1);
    }
    const totals: ByNode = new Map();
    for (const [labels, counts] of this.owners.get(owner) ?? []) {
      if (matches(selector, labels)) for (const [node, count] of counts) add(totals, node, count);
    }
    return totals;
  }

  private count(pod: ClusterObject | undefined, by: number): void {
    const sorts = pod?.kind === "Pod" && pod.owner && this.owners.get(pod.owner.uid);
    if (!sorts || pod.node === undefined || !isActive(pod)) return;
    sorts.set(pod.labels, add(sorts.get(pod.labels) ?? new Map<string, number>(), pod.node, by));
  }
}

const add = (counts: ByNode, node: string, by: number): ByNode => counts.set(node, (counts.get(node) ?? 0) + by);

const newCounts = (state: ClusterState): ReplicaCounts => new ReplicaCounts(state);

/** How many active pods of this owner and with such labels each node has. */
export const replicasByNode = (state: ClusterState, owner: string, selector: Selector): ReadonlyMap<string, number> =>
  state.companion(newCounts).of(owner, selector);
