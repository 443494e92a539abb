import { compareScores } from "@/lib/api/group";
import { amended, type AddedNodes, type Amendment, type FixStep, type WayToSafe } from "@/lib/api/what-if";
import type { Assessment } from "../assess";
import { alarms, titleOf } from "../findings/rule-finding";
import { headlines } from "../report/report";
import { addingNodes } from "./nodes";
import type { Trials } from "./trials";
import { fixesFor, harmOf, inOneSentence, type TriedFix } from "./tried-fixes";

/** A fix can uncover a finding, as a node for a stranded pod does its outage. */
const ROUNDS = 4;

const harmIn = (prediction: Assessment): number[] => harmOf(prediction.findings);

/** `fixes` are those of `first`'s findings. Takes the most helpful as long as each helps, then drops what is not needed. */
export function* wayToSafe(first: Assessment, fixes: readonly TriedFix[], trials: Trials): Generator<void, WayToSafe> {
  let [steps, best]: [FixStep[], Assessment] = [[], first];
  for (let round = 0; round < ROUNDS && best.verdict !== "safe"; round++) {
    const offered = round === 0 ? fixes : yield* fixesAfter(steps, best, trials);
    const stepsBefore = steps.length;
    for (const fix of offered.toSorted((a, b) => compareScores(harmIn(a.answer), harmIn(b.answer)))) {
      const added = fix.steps.filter(({ title }) => !steps.slice(stepsBefore).some((step) => step.title === title));
      const answer = best.verdict === "safe" ? undefined : yield* trials.run([...steps, ...added]);
      if (answer && compareScores(harmIn(answer), harmIn(best)) < 0) [steps, best] = [[...steps, ...added], answer];
    }
    if (steps.length === stepsBefore) break;
  }
  for (const step of steps.length > 1 ? steps.toReversed() : []) {
    const others = steps.filter((other) => other !== step);
    const answer = yield* trials.run(others);
    if (answer && compareScores(harmIn(answer), harmIn(best)) <= 0) [steps, best] = [others, answer];
  }

  const { options, assume } = amended<Amendment>({}, ...steps);
  const shown = withNodesAsOne(first, steps, assume?.addNodes);
  return {
    summary: summaryOf(shown, best, trials.complete),
    steps: shown,
    options,
    assume,
    verdict: best.verdict,
    remaining: alarms(best.findings).map(titleOf),
    complete: trials.complete,
  };
}

function* fixesAfter(taken: readonly FixStep[], before: Assessment, trials: Trials): Generator<void, TriedFix[]> {
  const needs = yield* trials.needs(taken, before);
  const fixes: TriedFix[] = [];
  for (const finding of alarms(before.findings))
    fixes.push(...(yield* fixesFor(finding, { before, taken, needs }, trials)));
  return fixes;
}

/** Options first, then the nodes, then the changes to objects, which may need their room. */
const withNodesAsOne = (prediction: Assessment, steps: readonly FixStep[], added?: AddedNodes[]): FixStep[] => [
  ...steps.filter(({ options }) => options),
  ...(added ? [addingNodes(prediction.state, added)] : []),
  ...steps.filter(({ command }) => command),
];

function summaryOf(steps: readonly FixStep[], prediction: Assessment, complete: boolean): string {
  const remaining = alarms(prediction.findings);
  const untried = complete ? "" : " The preview is too large for every fix to be tried.";
  if (steps.length === 0)
    return `No option, added node or change to an object that was tried makes it better.${untried}`;
  if (remaining.length === 0) return `${inOneSentence(steps)}. Then it is safe.`;
  const left = remaining.length === 1 ? remaining.map(titleOf).join() : `${headlines(remaining).join("; ")}.`;
  return `${inOneSentence(steps)}. Then only this is left: ${left}${untried}`;
}
