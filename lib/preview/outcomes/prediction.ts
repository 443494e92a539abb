import type { Group } from "@/lib/api/group";
import type { Question } from "../scenario";
import type { BatchSummary } from "../simulate/batch";
import type { Course } from "../simulate/course";
import { ignoredTemplates, type IgnoredTemplate } from "./ignored-templates";
import { atWorst, type Impact } from "./impacts";
import { byWorkload } from "./moves";

/** The facts of a whole scenario: those of its batches, together. */
export type Prediction = Question &
  Course &
  Omit<BatchSummary, "nodes" | "findings" | "placementVaries"> & { ignoredTemplates: IgnoredTemplate[] };

export function* predictionOf(question: Question, course: Course): Generator<void, Prediction> {
  const { batches } = course;
  const all = <T>(ofBatch: (batch: BatchSummary) => readonly T[]): T[] => batches.flatMap(ofBatch);
  const moves = all((batch) => batch.moves);
  return {
    ...question,
    ...course,
    moves,
    ignoredTemplates: yield* ignoredTemplates(question.state, moves),
    impacts: byWorkload(all(({ impacts }) => impacts)).map(inSequence),
    serviceOutages: all(({ serviceOutages }) => serviceOutages),
    excused: all(({ excused }) => excused),
    tight: new Set(all(({ tight }) => [...tight])),
    durationMs: batches.reduce((sum, { durationMs }) => sum + durationMs, 0),
    longestNodeMs: Math.max(0, ...batches.map(({ longestNodeMs }) => longestNodeMs)),
  };
}

const inSequence = (impacts: Group<Impact>): Impact => ({
  ...atWorst(impacts),
  now: impacts[0].now,
  after: (impacts.at(-1) ?? impacts[0]).after,
  outageMs: impacts.reduce((sum, { outageMs }) => sum + outageMs, 0),
});
