import { verdictOf } from "../findings/rule-finding";
import type { Question } from "../scenario";
import { simulateBatch } from "../simulate/batch";
import { play, type Course } from "../simulate/course";

const FIRST_NODES = 4;

/**
 * A large drain that is blocked is slow to play to its end, and cannot get a worse verdict. So its first few nodes are
 * tried, then four times as many, with all of them cordoned.
 */
export function* blockedEarly(question: Question): Generator<void, Course | undefined> {
  if (question.how !== "drained" || question.nodes.length <= 2 * FIRST_NODES) return undefined;
  const state = question.state.fork();
  for (const node of question.nodes.flatMap((name) => state.get("Node", name) ?? []))
    state.put({ ...node, unschedulable: true });
  for (let count = FIRST_NODES; 2 * count < question.nodes.length; count *= 4) {
    const course = yield* play({ ...question, state, nodes: question.nodes.slice(0, count) }, simulateBatch);
    if (course.batches.some(({ findings }) => verdictOf(findings) === "blocked")) return course;
  }
  return undefined;
}
