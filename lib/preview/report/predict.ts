import { count } from "@/lib/api/common";
import { CODES } from "../findings/codes";
import { idOf, severityRank, type RuleFinding } from "../findings/rule-finding";
import { NOTES } from "../findings/rules";
import { compareScores, groups, type Group } from "@/lib/api/group";
import { atWorst, type Impact } from "../outcomes/impacts";
import type { BatchSummary, Prediction } from "../prediction";
import type { Question } from "../question";
import type { BatchResult } from "../simulate/batch";

/** What is kept of a batch once the cluster has moved on. */
export const summarise = ({ worst, ...batch }: BatchResult): BatchSummary => ({ ...batch, moves: worst.moves });

export function* predict(question: Question, batches: readonly BatchSummary[]): Generator<void, Prediction> {
  const prediction: Prediction = {
    ...question,
    moves: batches.flatMap(({ moves }) => moves),
    findings: groups(
      batches.flatMap(({ findings }) => findings),
      idOf,
    ).map(merged),
    impacts: groups(
      batches.flatMap(({ impacts }) => impacts),
      ({ workload }) => workload.uid,
    ).map(inSequence),
    serviceOutages: batches.flatMap(({ serviceOutages }) => serviceOutages),
    tight: new Set(batches.flatMap(({ tight }) => [...tight])),
    durationMs: batches.reduce((sum, { durationMs }) => sum + durationMs, 0),
    longestNodeMs: Math.max(...batches.map(({ longestNodeMs }) => longestNodeMs)),
  };
  for (const rule of NOTES) {
    yield;
    prediction.findings.push(...rule(prediction));
  }
  prediction.findings.sort(byGravity);
  return prediction;
}

const CODE_ORDER = Object.keys(CODES);

const gravityOf = ({ severity, code }: RuleFinding): number[] => [-severityRank(severity), CODE_ORDER.indexOf(code)];

export const byGravity = (a: RuleFinding, b: RuleFinding): number =>
  compareScores(gravityOf(a), gravityOf(b)) || (a.title < b.title ? -1 : 1);

function merged([first, ...later]: Group<RuleFinding>): RuleFinding {
  if (later.length === 0) return first;
  const about = [first, ...later].flatMap((finding) => finding.about);
  return {
    ...first,
    about,
    detail: `${first.detail} It happens again at ${count(later.length, "later step")}.`,
  };
}

function inSequence(impacts: Group<Impact>): Impact {
  const [first] = impacts;
  return {
    ...atWorst(impacts),
    now: first.now,
    after: (impacts.at(-1) ?? first).after,
    outageMs: impacts.reduce((sum, { outageMs }) => sum + outageMs, 0),
  };
}
