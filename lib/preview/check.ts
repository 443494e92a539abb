import type { CheckEntry, Finding } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { assess } from "./assess";
import { alarms, byGravity, idOf, verdictOf, type RuleFinding } from "./findings/rule-finding";
import { findingOf, headlines } from "./report/report";
import { scenarioOf, type PreviewConfig, type Question, type Scenario } from "./scenario";

/** All nodes are cordoned at once, but the careful pace does the same harm with fewer in progress, in shorter decisions. */
const MOST_IN_PROGRESS = 8;

type Counts = (finding: Finding) => boolean;

/** Nearly every real node has a pod that needs one of these, so both count as given, and what they lose is the finding. */
const CONSENTS = { force: true, deleteEmptyDirData: true };

/** The verdict on one node, or on several at once. */
export function* checkNodes(
  state: ClusterState,
  name: string,
  { nodes, options, assume }: Pick<Scenario, "nodes" | "options" | "assume">,
  config: PreviewConfig,
  counts?: Counts,
): Generator<void, CheckEntry> {
  const parallel = options.pace === "fast" ? nodes.length : Math.min(nodes.length, MOST_IN_PROGRESS);
  const atOnce = { ...options, ...CONSENTS, roll: false, parallel };
  const assessment = yield* assess(
    state,
    scenarioOf({ nodes, options: atOnce, assume }, { ...config, verdictOnly: true }),
  );
  const entry = entryOf(name, assessment, assessment.findings, counts);
  const played = assessment.batches[0]?.nodes.length ?? nodes.length;
  const where = played < nodes.length ? `, on its first ${played} nodes` : "";
  return { ...entry, headline: entry.headline + where, cause: entry.cause + where };
}

/** Each node drained or lost by itself, or else as its step of one roll of them all. */
export function* checkEach(
  { state, nodes, options, config }: Question,
  lose?: boolean,
  counts?: Counts,
): Generator<void, CheckEntry[]> {
  if (options.roll && !lose) {
    const roll = yield* assess(
      state,
      scenarioOf({ nodes, options: { ...options, ...CONSENTS, parallel: 1 } }, { ...config, verdictOnly: true }),
    );
    const chosen = new Set(nodes);
    const ofSteps = new Set(roll.batches.flatMap(({ findings }) => findings.map(idOf)));
    const ofWhole = roll.findings.filter((finding) => !ofSteps.has(idOf(finding)));
    return roll.batches.map(({ nodes: [name = ""], findings }) => {
      const concerning = ofWhole.filter(
        ({ about }) =>
          about.some(({ pod }) => pod.node === name) || !about.some(({ pod }) => chosen.has(pod.node ?? "")),
      );
      return entryOf(name, roll, [...findings, ...concerning].sort(byGravity), counts);
    });
  }
  const entries: CheckEntry[] = [];
  for (const name of nodes) {
    entries.push(yield* checkNodes(state, name, { nodes: [name], options, assume: { lose } }, config, counts));
    config.onProgress?.(entries.length, nodes.length, []);
  }
  return entries;
}

function entryOf(
  name: string,
  question: Question,
  all: readonly RuleFinding[],
  counts: Counts = () => true,
): CheckEntry {
  const raised = alarms(all)
    .map((own) => ({ own, finding: findingOf(question, own) }))
    .filter(({ finding }) => counts(finding));
  const counted = raised.map(({ own }) => own);
  return {
    name,
    verdict: verdictOf(counted),
    headline: headlines(counted)[0] ?? "safe",
    cause: headlines(counted, true)[0] ?? "",
    findings: raised.map(({ finding }) => finding),
  };
}
