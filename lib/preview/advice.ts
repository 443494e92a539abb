import type { Finding, Preview, PreviewRequest } from "@/lib/api/preview";
import type { Fix } from "@/lib/api/what-if";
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
  const again = (amended: PreviewRequest): Generator<void, Answer> =>
    answerTo(state, amended, { ...config, onProgress: undefined }, read);
  const trials = new Trials(request, again, 1 + state.all("Node").length / NODES_PER_WEIGHT);
  const first = yield* trials.first(answerTo(state, request, config, read));
  const needs = trials.complete ? yield* trials.needs([], first) : undefined;
  const preview = { ...first.preview, needs };
  // No option bears on a loss, and where replicas land is not for a command to say.
  if (preview.verdict === "safe" || request.assume?.lose) return preview;

  if (!needs) return { ...preview, wayToSafe: yield* wayToSafe(first, [], trials) };

  const fixes = new Map<string, TriedFix[]>();
  for (const finding of alarms(first.prediction.findings))
    fixes.set(idOf(finding), yield* fixesFor(finding, { before: first, taken: [], needs }, trials));
  return {
    ...preview,
    wayToSafe: yield* wayToSafe(first, [...fixes.values()].flat(), trials),
    findings: preview.findings.map((finding) => {
      const own = fixes.get(finding.id)?.map(fixOf);
      return { ...finding, command: own && trials.complete ? triedCommand(finding, own) : finding.command, fixes: own };
    }),
  };
}

/** A rule's own patch to a budget or a quota gives way to one that has been tried, or to none. */
function triedCommand({ command }: Finding, fixes: readonly Fix[]): string | undefined {
  const isUntried = command !== undefined && / patch (pdb|resourcequota) /.test(command);
  return isUntried ? fixes.find((fix) => fix.command)?.command : command;
}
