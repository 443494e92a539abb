import type { Options } from "@/lib/api/options";
import type { Preview } from "@/lib/api/preview";
import type { Refusal } from "@/lib/api/steps";
import type { ClusterState } from "@/lib/cluster/state";

export interface PreviewConfig {
  now: number;
  /** The label that says who owns a workload. */
  ownerLabel?: string;
  /** The key of Sluice's own pod. */
  ownPod?: string;
  /** Manifests have been supposed. */
  hasManifests?: boolean;
  serverCheck?: Preview["serverCheck"];
  /** By namespace, why Sluice may not surge there. */
  surgeDenials?: ReadonlyMap<string, string>;
  /** Hears how many of a roll's nodes are planned, and its first steps. */
  onProgress?(done: number, total: number, first: string[][]): void;
  /** What the API server's dry run refused: cordons by node name, evictions by pod UID. */
  refusals?: { nodes: ReadonlyMap<string, Refusal>; pods: ReadonlyMap<string, Refusal> };
}

/** All that a preview is asked about. */
export interface Question {
  state: ClusterState;
  nodes: readonly string[];
  /** All that the run has cordoned, where `nodes` are only a part of it. */
  cordoned?: ReadonlySet<string>;
  options: Options;
  config: PreviewConfig;
}

const INCONCLUSIVE: readonly Refusal["cause"][] = [
  "uncertain",
  "throttled",
  "no-dry-run",
  "unauthenticated",
  "conflict",
];

/** The answer says nothing about what the real request would meet. */
export const isInconclusive = ({ cause }: Refusal): boolean => INCONCLUSIVE.includes(cause);

export function cordonRefusal({ refusals }: PreviewConfig, node: string): Refusal | undefined {
  const refusal = refusals?.nodes.get(node);
  return refusal && !isInconclusive(refusal) ? refusal : undefined;
}

/** The refusal that the pod will meet for the whole drain. A budget's may lift, so budgets that can be read are simulated. */
export function standingRefusal(
  { state, config }: Pick<Question, "state" | "config">,
  uid: string,
): Refusal | undefined {
  const refusal = config.refusals?.pods.get(uid);
  if (!refusal || isInconclusive(refusal) || refusal.cause === "namespace-terminating") return undefined;
  return refusal.cause !== "budget" || state.gaps.has("PodDisruptionBudget") ? refusal : undefined;
}
