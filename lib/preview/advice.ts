import type { Preview, PreviewRequest } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { idOf } from "./findings/rule-finding";
import { Trials } from "./fixes/trials";
import { fixesFor, fixOf, type TriedFix } from "./fixes/tried-fixes";
import { wayToSafe } from "./fixes/way-to-safe";
import { answerTo, type Answer } from "./preview";
import type { PreviewConfig } from "./question";
import { alarms } from "./report/report";
import type { ManifestReader } from "./what-if/suppose";

/** A step of the simulation costs about twice as much for each so many nodes. */
const NODES_PER_WEIGHT = 100;

/** A preview with what would make it better. Each answer is another preview, of the request as a person would amend it. */
export function* previewWithAdvice(
  state: ClusterState,
  request: PreviewRequest,
  config: PreviewConfig,
  read: ManifestReader,
): Generator<void, Preview> {
  const first = yield* answerTo(state, request, config, read);
  const again = (amended: PreviewRequest): Generator<void, Answer> =>
    answerTo(state, amended, { ...config, onProgress: undefined }, read);
  const trials = new Trials(request, first, again, 1 + state.all("Node").length / NODES_PER_WEIGHT);
  const needs = yield* trials.needs([], first);
  const preview = { ...first.preview, needs };
  // No option bears on a loss, and where replicas land is not for a command to say.
  if (preview.verdict === "safe" || request.assume?.lose) return preview;

  const fixes = new Map<string, TriedFix[]>();
  for (const finding of alarms(first.prediction.findings))
    fixes.set(idOf(finding), yield* fixesFor(finding, { before: first, taken: [], needs }, trials));
  return {
    ...preview,
    wayToSafe: yield* wayToSafe(first, [...fixes.values()].flat(), trials),
    findings: preview.findings.map((finding) => {
      const own = fixes.get(finding.id)?.map(fixOf);
      // A command that changes an object is given only once it has been tried.
      const command = finding.command?.includes(" patch ") && own?.length ? undefined : finding.command;
      return { ...finding, command, fixes: own };
    }),
  };
}
