import type { Code } from "@/lib/api/finding-codes";
import { compareScores } from "@/lib/api/group";
import { amended, type AddedNodes, type Fix, type FixStep } from "@/lib/api/what-if";
import type { Assessment } from "../assess";
import { alarms, idOf, titleOf, workloadsOf, type RuleFinding } from "../findings/rule-finding";
import { modelTiers } from "../what-if/models";
import { nodesFor } from "../what-if/needs";
import { budgetFixes } from "./budgets";
import type { Fixer } from "./fixer";
import { ABOUT_ROOM, addingNodes, nodeFixes } from "./nodes";
import { optionFixes, SURGE } from "./options";
import { quotaFixes } from "./quotas";
import { replicaFixes } from "./replicas";
import type { Trials } from "./trials";

/** Among fixes that do equally well, the one that changes least comes first. */
const FIXERS: readonly Fixer[] = [optionFixes, nodeFixes, replicaFixes, quotaFixes, budgetFixes];

/** Harm that passes by itself weighs less than harm that lasts. */
const PASSING: readonly Code[] = ["outage", "new-node", "budget-bypassed", "grace-shortened"];

/** Lower is better. */
export const harmOf = (findings: readonly RuleFinding[]): number[] => [
  findings.filter(({ severity }) => severity === "blocker").length,
  alarms(findings).reduce((sum, { code }) => sum + (PASSING.includes(code) ? 1 : 3), 0),
];

export interface TriedFix {
  steps: FixStep[];
  answer: Assessment;
  /** The risks and blockers that it brings, or leaves to the finding's workloads. */
  leaves: RuleFinding[];
}

function shareWorkload(a: RuleFinding, b: RuleFinding): boolean {
  const uids = new Set(workloadsOf(a).map(({ uid }) => uid));
  return workloadsOf(b).some(({ uid }) => uids.has(uid));
}

/** The fixes that remove a finding from `before`, the answer with the steps that are `taken`. The least harmful first. */
export function* fixesFor(
  finding: RuleFinding,
  { before, taken, needs }: { before: Assessment; taken: readonly FixStep[]; needs: AddedNodes[] },
  trials: Trials,
): Generator<void, TriedFix[]> {
  const known = new Set(before.findings.map(idOf));
  const remains = (other: RuleFinding): boolean =>
    idOf(other) === idOf(finding) || (other.code === finding.code && shareWorkload(finding, other));
  const rulesOut = (other: RuleFinding): boolean =>
    other.severity !== "info" && (remains(other) || other.code === "surge-forbidden");
  function* tried(steps: FixStep[]): Generator<void, TriedFix[]> {
    const answer = yield* trials.run([...taken, ...steps], { rulesOut });
    if (!answer) return [];
    const raised = alarms(answer.findings);
    return [
      { steps, answer, leaves: raised.filter((other) => !known.has(idOf(other)) || shareWorkload(finding, other)) },
    ];
  }

  const mayLackRoom = finding.code === "outage" || ABOUT_ROOM.includes(finding.code);
  const pods = mayLackRoom ? finding.about.map(({ pod }) => pod) : [];
  const room = summed(yield* nodesFor(before.state, pods, modelTiers(before, pods)));
  const situation = { prediction: before, nodes: needs.length > 0 ? needs : room };
  const fixes: TriedFix[] = [];
  const failed: FixStep[] = [];
  for (const step of FIXERS.flatMap((fixer) => fixer(finding, situation))) {
    const found = yield* tried([step]);
    fixes.push(...found);
    if (found.length === 0) failed.push(step);
  }
  // A second pod needs room of its own.
  const surge = failed.find(({ title }) => title === SURGE.title);
  const isOnlyReplica = before.impacts.some(
    ({ workload, now }) => now === 1 && workload.uid === finding.about[0]?.workload.uid,
  );
  if (
    isOnlyReplica &&
    room.length > 0 &&
    !fixes.some(({ leaves }) => leaves.length === 0) &&
    (surge || before.options.surge)
  )
    fixes.push(...(yield* tried([...(surge ? [surge] : []), addingNodes(before.state, room)])));
  const unique = [...new Map(fixes.map((fix) => [fix.answer, fix])).values()];
  return unique.sort((a, b) => compareScores(harmOf(a.leaves), harmOf(b.leaves)));
}

const summed = (addNodes: AddedNodes[]): AddedNodes[] =>
  amended<Pick<FixStep, "assume">>({}, { assume: { addNodes } }).assume?.addNodes ?? [];

export const inOneSentence = (steps: readonly FixStep[]): string =>
  steps.map(({ title }, index) => (index === 0 ? title : title.charAt(0).toLowerCase() + title.slice(1))).join(", ");

export function fixOf({ steps, answer, leaves }: TriedFix): Fix {
  const titles = leaves.map(titleOf);
  return {
    ...amended<Partial<FixStep>>({ ...steps[0] }, ...steps.slice(1)),
    title: inOneSentence(steps),
    cost: steps.map(({ cost }) => cost).join(" "),
    verdict: answer.verdict,
    leaves: titles,
  };
}
