import { matchesTerm } from "@/lib/cluster/selector";
import { normalized, sum, type Score } from "../plugin";

export const preferredNodes: Score = (
  {
    spec: {
      nodeAffinity: { preferred },
    },
  },
  sites,
) => {
  if (preferred.length === 0) return undefined;
  return normalized(
    sites.map(({ node }) => sum(preferred.map(({ weight, term }) => (matchesTerm(term, node) ? weight : 0)))),
  );
};
