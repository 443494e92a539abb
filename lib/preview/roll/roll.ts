import { count } from "@/lib/api/common";
import type { RollPlan } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { withFate } from "../outcomes/moves";
import { secondsOf } from "../outcomes/readiness";
import type { BatchSummary } from "../prediction";
import type { Question } from "../question";
import { summarise } from "../report/predict";
import { headlines } from "../report/report";
import { carryOver } from "../simulate/in-turn";
import { largestSafeBatch } from "./batches";
import { rankNext } from "./order";
import { withOtherCourses } from "./other-courses";

export interface Batches {
  batches: BatchSummary[];
  after: ClusterState;
  touched: ReadonlySet<string>;
  bearableParallel: number;
}

/** Beyond this, and beyond what was asked for, nobody needs to know how many more nodes could be away. */
const MOST_BEARABLE = 16;
const STEPS_TOLD_EARLY = 3;

/** Plans and simulates a roll one batch at a time, each on the cluster as the last one left it. */
export function* simulateRoll(question: Question): Generator<void, Batches> {
  const { options, config } = question;
  const state = question.state.fork();
  const batches: BatchSummary[] = [];
  const [touched, putBack] = [new Set<string>(), new Set<string>()];
  let [remaining, now, size, bearableParallel] = [question.nodes, config.now, options.parallel, 1];
  while (remaining.length > 0) {
    const next: Question = { state, nodes: remaining, options, config: { ...config, now } };
    const ranking = yield* rankNext(next, question.nodes.length, putBack);
    const batch = yield* largestSafeBatch(next, ranking, size);
    batches.push(summarise(batch));
    const first = batches.slice(0, STEPS_TOLD_EARLY).map(({ nodes }) => [...nodes]);
    config.onProgress?.(question.nodes.length - remaining.length + batch.nodes.length, question.nodes.length, first);
    if (batches.length === 1) {
      const widest = yield* largestSafeBatch(next, ranking, Math.max(options.parallel, MOST_BEARABLE));
      bearableParallel = widest.nodes.length;
    }
    yield* carryOver(batch.worst, state);
    for (const node of batch.worst.touched) touched.add(node);
    remaining = ranking.nodes.filter((node) => !batch.nodes.includes(node));
    now = batch.worst.endedAt + 1000;
    size = Math.min(options.parallel, 2 * batch.nodes.length);
  }
  return { batches: yield* withOtherCourses(question, batches), after: state, touched, bearableParallel };
}

export function stepOf({ nodes, moves, findings, impacts, durationMs }: BatchSummary): RollPlan["steps"][number] {
  const [moving, waiting] = [withFate(moves, "moves").length, moves.filter((move) => move.untilNodeReturns).length];
  const parts = [
    moving > 0 ? count(moving, "pod moves", "pods move") : "no pod moves",
    ...(waiting > 0 ? [`${count(waiting, "waits", "wait")} for the node`] : []),
    ...headlines(findings),
  ];
  return {
    nodes: [...nodes],
    seconds: secondsOf(durationMs),
    outageSeconds: impacts.reduce((sum, { outageMs }) => sum + secondsOf(outageMs), 0),
    summary: parts.join("; "),
  };
}
