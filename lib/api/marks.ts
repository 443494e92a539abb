import { z } from "zod";

export const LOAD_BALANCER_LABEL = "node.kubernetes.io/exclude-from-external-load-balancers";

/** Karpenter and cluster-autoscaler remove an empty, cordoned node first of all, unless it has these. */
export const AUTOSCALER_SHIELDS = [
  "karpenter.sh/do-not-disrupt",
  "cluster-autoscaler.kubernetes.io/scale-down-disabled",
] as const;

const value = z.string().nullable().optional();

/** The only label and annotations, beside its own, that Sluice sets on a node. Null is absent. */
export const marksSchema = z.object({
  [LOAD_BALANCER_LABEL]: value,
  [AUTOSCALER_SHIELDS[0]]: value,
  [AUTOSCALER_SHIELDS[1]]: value,
});
export type Marks = z.infer<typeof marksSchema>;

type Patch = Record<string, string | null>;

/** As a merge patch of a node's metadata has them. */
export function metadataOf({ [LOAD_BALANCER_LABEL]: label, ...annotations }: Marks = {}): {
  labels?: Patch;
  annotations: Patch;
} {
  return { ...(label !== undefined && { labels: { [LOAD_BALANCER_LABEL]: label } }), annotations };
}

export const mergedInto = (map: Readonly<Record<string, string>>, patch: Patch): Record<string, string> =>
  Object.fromEntries(
    Object.entries({ ...map, ...patch }).filter((entry): entry is [string, string] => entry[1] !== null),
  );
