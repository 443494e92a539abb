import { distinct } from "@/lib/api/group";
import { optionsSchema, type Options } from "@/lib/api/options";
import type { Preview } from "@/lib/api/preview";
import type { Refusal } from "@/lib/api/steps";
import type { Assume } from "@/lib/api/what-if";
import type { ClusterState } from "@/lib/cluster/state";
import type { ManifestReader } from "./what-if/apply";

export interface PreviewConfig {
  now: number;
  /** The label that says who owns a workload. */
  ownerLabel?: string;
  /** The key of Sluice's own pod. */
  ownPod?: string;
  /** Reading Kubernetes' own format belongs to a room above this one, so the caller brings it. */
  readManifests?: ManifestReader;
  /** Only the verdict is wanted, which allows shortcuts that are never more lenient. */
  verdictOnly?: boolean;
  /** It tries a fix, so only its findings are read. */
  isTrial?: boolean;
  /** Hears that another preview begins, to count nodes or to try a fix. */
  onTrial?(number: number): void;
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

/** Which nodes go, how, and whether they come back. */
export interface Scenario {
  nodes: readonly string[];
  /** Drained nodes are emptied together. Rolled ones go in batches, and stop with all that is left on them, as lost ones do. */
  how: "drained" | "rolled" | "lost";
  comeBack: boolean;
  options: Options;
  assume?: Assume;
  config: PreviewConfig;
}

/** A scenario, and the cluster that it is played on. */
export type Question = Scenario & { state: ClusterState };

export function scenarioOf(
  { nodes: named, options, assume }: Pick<Scenario, "nodes" | "options" | "assume">,
  config: PreviewConfig,
): Scenario {
  const nodes = distinct(named);
  if (!assume?.lose && !options.roll) return { nodes, how: "drained", comeBack: false, options, assume, config };
  if (!assume?.lose) {
    const rolled = { ...options, deadlineSeconds: undefined, poweredOff: false };
    return { nodes, how: "rolled", comeBack: !options.allowShrink, options: rolled, assume, config };
  }
  // A failure asks nobody and waits for nothing, whatever options a drain would have had.
  const atOnce = { pace: "fast", parallel: nodes.length || 1, disableEviction: true, gracePeriodSeconds: 0 };
  const unasked = optionsSchema.parse({ ...atOnce, force: true, deleteEmptyDirData: true });
  return { nodes, how: "lost", comeBack: false, options: unasked, assume, config: { ...config, refusals: undefined } };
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
