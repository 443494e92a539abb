import { tolerates, type Taint } from "@/lib/cluster/taints";
import { normalized, type Score } from "../plugin";

const isSoft = ({ effect }: Taint): boolean => effect === "PreferNoSchedule";

export const softTaints: Score = ({ spec: { tolerations } }, sites) => {
  if (!sites.some(({ node }) => node.taints.some(isSoft))) return undefined;
  const counts = sites.map(
    ({ node }) => node.taints.filter((taint) => isSoft(taint) && !tolerates(tolerations, taint)).length,
  );
  return normalized(counts).map((score) => 100 - score);
};
