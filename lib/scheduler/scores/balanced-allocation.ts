import { occupiedBy } from "@/lib/cluster/nodes";
import type { Score } from "../plugin";

/** Prefers the node whose CPU and memory would be used in equal measure. */
export const balancedAllocation: Score = ({ spec: { requests } }, sites) => {
  if (!requests.cpu && !requests.memory) return undefined;
  return sites.map(({ node: { allocatable }, residents }) => {
    if (!allocatable.cpu || !allocatable.memory) return 100;
    const requested = occupiedBy(residents);
    const cpu = Math.min(1, ((requested.cpu ?? 0) + (requests.cpu ?? 0)) / allocatable.cpu);
    const memory = Math.min(1, ((requested.memory ?? 0) + (requests.memory ?? 0)) / allocatable.memory);
    return Math.floor((1 - Math.abs((cpu - memory) / 2)) * 100);
  });
};
