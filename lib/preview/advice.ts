import type { Preview, PreviewRequest } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { assess, type Assessment } from "./assess";
import { alarms, type RuleFinding } from "./findings/rule-finding";
import { Trials } from "./fixes/trials";
import { fixesFor, fixOf, type TriedFix } from "./fixes/tried-fixes";
import { wayToSafe } from "./fixes/way-to-safe";
import { previewOf } from "./preview";
import type { BatchListener } from "./roll/roll";
import { scenarioOf, type PreviewConfig } from "./scenario";

/** A step of the simulation costs about twice as much for each so many nodes. */
const NODES_PER_WEIGHT = 100;

/** A preview with what would make it better. Each answer is another preview, of the request as a person would amend it. */
export function* previewWithAdvice(
  state: ClusterState,
  request: PreviewRequest,
  config: PreviewConfig,
): Generator<void, Preview> {
  const first = yield* assess(state, scenarioOf(request, config));
  let tried = 0;
  function again(amended: PreviewRequest, onBatch: BatchListener): Generator<void, Assessment> {
    config.onTrial?.(++tried);
    return assess(state, scenarioOf(amended, { ...config, onProgress: undefined, isTrial: true }), onBatch);
  }
  const trials = new Trials(request, first, again, 1 + state.all("Node").length / NODES_PER_WEIGHT);
  const needs = yield* trials.needs([], first);
  const preview = { ...(yield* previewOf(first, request)), needs };
  // No option bears on a loss, and where replicas land is not for a command to say.
  if (first.verdict === "safe" || first.how === "lost") return preview;

  const fixes = new Map<RuleFinding | undefined, TriedFix[]>();
  for (const finding of alarms(first.findings))
    fixes.set(finding, yield* fixesFor(finding, { before: first, taken: [], needs }, trials));
  return {
    ...preview,
    wayToSafe: yield* wayToSafe(first, [...fixes.values()].flat(), trials),
    findings: preview.findings.map((finding, index) => {
      const own = fixes.get(first.findings[index])?.map(fixOf);
      const givesWay = own && trials.complete && first.findings[index]?.isUntried;
      return {
        ...finding,
        command: givesWay ? own.find((fix) => fix.command)?.command : finding.command,
        fixes: own ?? finding.fixes,
      };
    }),
  };
}
