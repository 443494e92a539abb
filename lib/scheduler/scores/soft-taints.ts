import { tolerates } from "@/lib/cluster/taints";
import { normalized, type Score } from "../plugin";

export const softTaints: Score = ({ spec: { tolerations } }, sites) =>
  normalized(
    sites.map(
      ({ node: { taints } }) =>
        taints.filter((taint) => taint.effect === "PreferNoSchedule" && !tolerates(tolerations, taint)).length,
    ),
  ).map((score) => 100 - score);
