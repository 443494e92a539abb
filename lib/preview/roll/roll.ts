import { distinct, groups } from "@/lib/api/group";
import { alarms, atLargest, idOf, withRemark, type RuleFinding } from "../findings/rule-finding";
import type { Question } from "../scenario";
import { simulateBatch, type BatchSummary } from "../simulate/batch";
import { play, type Course } from "../simulate/course";
import { simulate } from "../simulate/simulation";
import { noVariants, variantsAfter } from "../simulate/variants";
import { largestSafeBatch } from "./batches";
import { groupsOf, rankNext } from "./order";

/** Beyond this, and beyond what was asked for, nobody needs to know how many more nodes could be away. */
const MOST_BEARABLE = 16;
const STEPS_TOLD_EARLY = 3;
const OTHER_COURSES = 3;

/** Hears what each batch finds as soon as it is planned. All of that will be among the findings of the roll. */
export type BatchListener = (findings: readonly RuleFinding[]) => void;

/** Chooses each batch on the cluster as the last one left it. */
export function* planRoll(question: Question, onBatch?: BatchListener): Generator<void, Course> {
  const { options, config } = question;
  const [steps, putBack]: [string[][], Set<string>] = [[], new Set()];
  let [order, size] = [question.nodes, options.parallel];
  const nodeGroups = groupsOf(question);
  let bearableParallel: number | undefined;
  const course = yield* play(question, function* (remaining) {
    const next = { ...remaining, nodes: nodeGroups.next(order) };
    const ranking = yield* rankNext(next, question.nodes.length, putBack);
    const batch = yield* largestSafeBatch(next, ranking, size);
    steps.push([...batch.nodes]);
    onBatch?.(batch.findings);
    order = distinct([...ranking.nodes, ...order]).filter((node) => !batch.nodes.includes(node));
    const endsGroup = batch.nodes.length === next.nodes.length;
    size = Math.min(options.parallel, endsGroup ? Infinity : 2 * batch.nodes.length);
    config.onProgress?.(question.nodes.length - order.length, question.nodes.length, steps.slice(0, STEPS_TOLD_EARLY));
    if (!config.verdictOnly && !config.isTrial && next.nodes.some((node) => !nodeGroups.controlPlane.has(node)))
      bearableParallel ??= (yield* largestSafeBatch(next, ranking, Math.max(options.parallel, MOST_BEARABLE))).nodes
        .length;
    return batch;
  });
  return { ...course, batches: yield* withOtherCourses(question, course.batches), bearableParallel };
}

/**
 * A plan goes on from one variant of each batch, but a placement that is harmless in its own batch may leave a later one
 * no room. So the plan is played again with other variants throughout, and each batch gains the alarms that it meets there.
 */
function* withOtherCourses(question: Question, planned: BatchSummary[]): Generator<void, BatchSummary[]> {
  if (!planned.slice(0, -1).some(({ placementVaries }) => placementVaries)) return planned;
  const known = new Set(planned.flatMap(({ findings }) => findings).map(idOf));
  let batches = planned;
  for (let course = 0, hasVariant = true; course < OTHER_COURSES && hasVariant; course++) {
    const steps = planned.map(({ nodes }) => nodes);
    hasVariant = false;
    const other = yield* play(question, function* (remaining) {
      const nodes = steps.shift() ?? [];
      const step = { ...remaining, nodes, options: { ...remaining.options, parallel: nodes.length } };
      const usual = yield* simulate(step);
      const [variant, next] = variantsAfter(usual).slice(course);
      hasVariant ||= next !== undefined;
      return yield* simulateBatch(step, variant ? yield* simulate(step, variant) : usual, noVariants);
    });
    batches = batches.map((batch, index) => {
      const own = new Set(batch.findings.map(idOf));
      const met = alarms(other.batches[index]?.findings ?? []).filter(
        (one) => own.has(idOf(one)) || !known.has(idOf(one)),
      );
      for (const finding of met) known.add(idOf(finding));
      const marked = met.map((finding) => withRemark(finding, TIGHT_FIT));
      return { ...batch, findings: groups([...batch.findings, ...marked], idOf).map(atLargest) };
    });
  }
  return batches;
}

const TIGHT_FIT = ["It is a tight fit: this depends on where the pods of earlier steps land."];
