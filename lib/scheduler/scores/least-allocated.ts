import { memo } from "@/lib/cluster/memo";
import type { Pod } from "@/lib/cluster/objects";
import { isFinished } from "@/lib/cluster/pods";
import type { Score } from "../plugin";

const scoredLoad = memo((pods: readonly Pod[]) => {
  const load = { cpu: 0, memory: 0 };
  for (const pod of pods) {
    if (isFinished(pod)) continue;
    load.cpu += pod.spec.scoredRequests.cpu ?? 0;
    load.memory += pod.spec.scoredRequests.memory ?? 0;
  }
  return load;
});

const shareLeft = (total: number, taken: number): number =>
  total && Math.floor((100 * Math.max(0, total - taken)) / total);

/** Prefers the node with the largest share of CPU and memory left. */
export const leastAllocated: Score = ({ spec: { scoredRequests } }, sites) =>
  sites.map(({ node, residents }) => {
    const { cpu = 0, memory = 0 } = node.allocatable;
    const load = scoredLoad(residents);
    const shares =
      shareLeft(cpu, load.cpu + (scoredRequests.cpu ?? 0)) +
      shareLeft(memory, load.memory + (scoredRequests.memory ?? 0));
    return cpu && memory ? Math.floor(shares / 2) : shares;
  });
