import { memo } from "@/lib/cluster/memo";
import type { Pod } from "@/lib/cluster/objects";
import { isFinished } from "@/lib/cluster/pods";
import { sum, type Score } from "../plugin";

const SCORED_RESOURCES = ["cpu", "memory"] as const;

const scoredLoad = memo((pods: readonly Pod[]) => {
  const load = { cpu: 0, memory: 0 };
  for (const pod of pods) {
    if (isFinished(pod)) continue;
    load.cpu += pod.spec.scoredRequests.cpu ?? 0;
    load.memory += pod.spec.scoredRequests.memory ?? 0;
  }
  return load;
});

/** Prefers the node with the largest share of CPU and memory left. */
export const leastAllocated: Score = (pod, sites) =>
  sites.map(({ node: { allocatable }, residents }) => {
    const load = scoredLoad(residents);
    const shares = SCORED_RESOURCES.filter((resource) => allocatable[resource]).map((resource) => {
      const total = allocatable[resource] ?? 0;
      const left = total - load[resource] - (pod.spec.scoredRequests[resource] ?? 0);
      return Math.floor((100 * Math.max(0, left)) / total);
    });
    return shares.length === 0 ? 0 : Math.floor(sum(shares) / shares.length);
  });
