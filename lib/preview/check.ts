import type { CheckEntry } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { assess } from "./assess";
import { alarms } from "./findings/rule-finding";
import { findingOf, headlines } from "./report/report";
import { scenarioOf, type PreviewConfig, type Scenario } from "./scenario";

/** All nodes are cordoned at once, but the careful pace does the same harm with fewer in progress, in shorter decisions. */
const MOST_IN_PROGRESS = 8;

/**
 * The verdict on one node, or on several at once. Nearly every real node has a pod that needs --force or
 * --delete-emptydir-data, so both count as given, and what they lose is the finding.
 */
export function* checkNodes(
  state: ClusterState,
  name: string,
  { nodes, options, assume }: Pick<Scenario, "nodes" | "options" | "assume">,
  config: PreviewConfig,
): Generator<void, CheckEntry> {
  const parallel = options.pace === "fast" ? nodes.length : Math.min(nodes.length, MOST_IN_PROGRESS);
  const atOnce = { ...options, force: true, deleteEmptyDirData: true, roll: false, parallel };
  const assessment = yield* assess(
    state,
    scenarioOf({ nodes, options: atOnce, assume }, { ...config, verdictOnly: true }),
  );
  const { verdict, findings, batches } = assessment;
  const played = batches[0]?.nodes.length ?? nodes.length;
  const where = played < nodes.length ? `, on its first ${played} nodes` : "";
  return {
    name,
    verdict,
    headline: (headlines(findings)[0] ?? "safe") + where,
    findings: alarms(findings).map((finding) => findingOf(assessment, finding)),
  };
}
