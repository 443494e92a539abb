import { idOf } from "../findings/rule-finding";
import type { BatchSummary } from "../prediction";
import type { Question } from "../question";
import { alarms } from "../report/report";
import { simulateBatch } from "../simulate/batch";
import { carryOver } from "../simulate/in-turn";
import { simulate } from "../simulate/simulation";
import { noVariants, variantsAfter } from "../simulate/variants";

const COURSES = 3;
/** Roughly how many pods each further course may move. */
const EFFORT = 200;
const TIGHT_FIT = "It is a tight fit: this depends on where the pods of earlier steps land.";

/**
 * A plan goes on from one variant of each batch, but a placement that is harmless in its own batch may leave a later one
 * no room. So the plan is played again with other variants throughout, and each batch gains the alarms that it meets there.
 */
export function* withOtherCourses(
  question: Question,
  planned: readonly BatchSummary[],
): Generator<void, BatchSummary[]> {
  const batches = [...planned];
  if (batches.length < 2 || batches.flatMap(({ moves }) => moves.filter(({ taken }) => taken)).length > EFFORT)
    return batches;
  const known = new Set(batches.flatMap(({ findings }) => findings).map(idOf));
  for (let course = 0; course < COURSES; course++) {
    const state = question.state.fork();
    let { now } = question.config;
    for (const [index, batch] of batches.entries()) {
      const { nodes, findings } = batch;
      const options = { ...question.options, parallel: nodes.length };
      const step: Question = { state, nodes, options, config: { ...question.config, now } };
      const usual = yield* simulate(step);
      const variant = variantsAfter(usual)[course];
      const other = yield* simulateBatch(step, variant ? yield* simulate(step, variant) : usual, noVariants);
      const fresh = alarms(other.findings).filter((finding) => !known.has(idOf(finding)));
      for (const finding of fresh) known.add(idOf(finding));
      const marked = fresh.map((finding) => ({ ...finding, detail: `${finding.detail} ${TIGHT_FIT}` }));
      batches[index] = { ...batch, findings: [...findings, ...marked] };
      yield* carryOver(other.worst, state);
      now = other.worst.endedAt + 1000;
    }
  }
  return batches;
}
