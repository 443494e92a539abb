import type { Options } from "@/lib/api/options";
import type { CheckEntry } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { alarms, findingOf, headlines, verdictOf } from "./report";
import type { Question, Setting } from "./setting";
import { runStage } from "./stage";
import { chapterOf, tell } from "./story";

/**
 * The verdict on draining one node, or several at once. Nearly every real node has a pod that needs --force or
 * --delete-emptydir-data, so both count as given, and what they lose is the finding.
 */
export function* checkNodes(
  state: ClusterState,
  name: string,
  nodes: string[],
  options: Options,
  setting: Setting,
): Generator<void, CheckEntry> {
  const atOnce = { ...options, force: true, deleteEmptyDirData: true, roll: false, parallel: nodes.length };
  const question: Question = { state, nodes, options: atOnce, setting };
  const { drafts } = yield* tell(question, [chapterOf(yield* runStage(question))]);
  return {
    name,
    verdict: verdictOf(drafts),
    headline: headlines(drafts)[0] ?? "safe",
    findings: alarms(drafts).map((draft) => findingOf(question, draft)),
  };
}
