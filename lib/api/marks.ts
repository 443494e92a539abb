import { z } from "zod";

export const LOAD_BALANCER_LABEL = "node.kubernetes.io/exclude-from-external-load-balancers";

/** Karpenter and cluster-autoscaler remove an empty, cordoned node first of all, unless it has these. */
export const AUTOSCALER_SHIELDS = [
  "karpenter.sh/do-not-disrupt",
  "cluster-autoscaler.kubernetes.io/scale-down-disabled",
] as const;

/** The taint with which Kubernetes is told that a machine is off. */
export const OUT_OF_SERVICE = "node.kubernetes.io/out-of-service";

/** These stay for as long as the cordon. The shields go with the claim. */
export const LASTING_MARKS = [LOAD_BALANCER_LABEL, OUT_OF_SERVICE] as const;

const value = z.string().nullable().optional();

/** The only label, taint and annotations, beside its own, that Sluice sets on a node. Null is absent. */
export const marksSchema = z.object({
  [LOAD_BALANCER_LABEL]: value,
  [OUT_OF_SERVICE]: value,
  [AUTOSCALER_SHIELDS[0]]: value,
  [AUTOSCALER_SHIELDS[1]]: value,
});
export type Marks = z.infer<typeof marksSchema>;

type Patch = Record<string, string | null>;

/** As a merge patch of a node's metadata has them. */
export function metadataOf({ [LOAD_BALANCER_LABEL]: label, [OUT_OF_SERVICE]: _taint, ...annotations }: Marks = {}): {
  labels?: Patch;
  annotations: Patch;
} {
  return { ...(label !== undefined && { labels: { [LOAD_BALANCER_LABEL]: label } }), annotations };
}

export const mergedInto = (map: Readonly<Record<string, string>>, patch: Patch): Record<string, string> =>
  Object.fromEntries(
    Object.entries({ ...map, ...patch }).filter((entry): entry is [string, string] => entry[1] !== null),
  );

interface Taint {
  key: string;
  value: string;
  effect: "NoExecute";
}

/** A merge patch replaces a list whole, so this is all of the node's taints. */
export function taintsWith<T extends { key: string }>(taints: readonly T[], marks: Marks = {}): (T | Taint)[] {
  const value = marks[OUT_OF_SERVICE];
  if (value === undefined) return [...taints];
  const others = taints.filter(({ key }) => key !== OUT_OF_SERVICE);
  return value === null ? others : [...others, { key: OUT_OF_SERVICE, value, effect: "NoExecute" }];
}
