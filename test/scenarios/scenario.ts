import type { Outcome, Verdict } from "@/lib/api/common";
import { optionsSchema } from "@/lib/api/options";
import type { Preview, PreviewRequest } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import type { Part } from "@/lib/sample/manifest";

/** Outcomes of the pods on the drained nodes, counted by their `app` label. */
export type Tally = Record<string, Partial<Record<Outcome, number>>>;

export interface Result {
  verdict: Verdict;
  pods: Tally;
}

/** A small cluster, and what `kubectl drain` does to it on a real control plane. */
export interface Scenario extends Result {
  about: string;
  parts: Part[];
  /** Node `a`, unless given. */
  drain?: string[];
  /** Only the API server's dry run reveals it. */
  admission?: boolean;
}

/** What `kubectl drain --force --delete-emptydir-data --ignore-daemonsets` does. */
export const likeKubectl = (nodes = ["a"]): PreviewRequest => ({
  nodes,
  options: optionsSchema.parse({ pace: "fast", force: true, deleteEmptyDirData: true }),
});

export function tally(outcomes: readonly (readonly [app: string, outcome: Outcome])[]): Tally {
  const counts: Tally = {};
  for (const [app, outcome] of outcomes) (counts[app] ??= {})[outcome] = (counts[app]?.[outcome] ?? 0) + 1;
  return counts;
}

export const resultOf = ({ verdict, pods }: Preview, state: ClusterState): Result => ({
  verdict,
  pods: tally(
    pods.map(({ namespace, name, outcome }) => [state.get("Pod", `${namespace}/${name}`)?.labels.app ?? name, outcome]),
  ),
});
