import type { Node, Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import type { Score, Site } from "./plugin";
import { balancedAllocation } from "./scores/balanced-allocation";
import { leastAllocated } from "./scores/least-allocated";
import { preferredNodes } from "./scores/preferred-nodes";
import { preferredPods } from "./scores/preferred-pods";
import { softSpread } from "./scores/soft-spread";
import { softTaints } from "./scores/soft-taints";

/** The default profile's scores and weights. Image locality is left out: the images on nodes are not kept. */
const SCORES: readonly (readonly [Score, number])[] = [
  [softTaints, 3],
  [preferredNodes, 2],
  [softSpread, 2],
  [preferredPods, 2],
  [leastAllocated, 1],
  [balancedAllocation, 1],
];

/** The nodes that share the highest score. */
export function bestNodes(state: ClusterState, pod: Pod, sites: readonly Site[]): readonly Node[] {
  const nodes = sites.map(({ node }) => node);
  if (nodes.length <= 1) return nodes;
  let totals = nodes.map(() => 0);
  for (const [score, weight] of SCORES) {
    const scores = score(pod, sites, state);
    if (scores) totals = totals.map((total, index) => total + weight * (scores[index] ?? 0));
  }
  const highest = Math.max(...totals);
  return nodes.filter((_, index) => totals[index] === highest);
}
