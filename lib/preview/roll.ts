import { count } from "@/lib/api/common";
import type { RollPlan } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { largestSafeBatch } from "./batches";
import { rankNext } from "./order";
import { withFate } from "./moves";
import { secondsOf } from "./readiness";
import { headlines } from "./report";
import type { Question } from "./setting";
import { chapterOf, type Chapter } from "./story";
import type { Trial } from "./trial";

export interface Played {
  chapters: Chapter[];
  after: ClusterState;
  touched: ReadonlySet<string>;
  bearableParallel: number;
}

/** Beyond this, and beyond what was asked for, nobody needs to know how many more nodes could be away. */
const MOST_BEARABLE = 16;

/** Plans and simulates a roll one batch at a time, each on the cluster as the last one left it. */
export function* playRoll(question: Question): Generator<void, Played> {
  const { options, setting } = question;
  const state = question.state.fork();
  const chapters: Chapter[] = [];
  const touched = new Set<string>();
  let [remaining, now, size, bearableParallel] = [question.nodes, setting.now, options.parallel, 1];
  while (remaining.length > 0) {
    const next: Question = { state, nodes: remaining, options, setting: { ...setting, now } };
    const ranking = yield* rankNext(next, question.nodes.length);
    if (chapters.length === 0) {
      const widest = yield* largestSafeBatch(next, ranking, Math.max(options.parallel, MOST_BEARABLE));
      bearableParallel = widest.nodes.length;
    }
    const stage = yield* largestSafeBatch(next, ranking, size);
    chapters.push(chapterOf(stage));
    yield* carryOver(stage.worst, state);
    for (const node of stage.worst.touched) touched.add(node);
    setting.onProgress?.(question.nodes.length - remaining.length + stage.nodes.length, question.nodes.length);
    remaining = ranking.nodes.filter((node) => !stage.nodes.includes(node));
    now = stage.worst.endedAt + 1000;
    size = Math.min(options.parallel, 2 * stage.nodes.length);
  }
  return { chapters, after: state, touched, bearableParallel };
}

function* carryOver({ after, written }: Trial, state: ClusterState): Generator<void> {
  const ends = written.map(({ kind, key }) => ({ kind, key, was: state.get(kind, key), is: after.get(kind, key) }));
  for (const { kind, key, was, is } of ends) {
    // A node that is back as it was is left alone, so that what is known of the nodes as a whole stays good.
    if (was?.kind === "Node" && is?.kind === "Node" && was.unschedulable === is.unschedulable) continue;
    if (is) state.put(is);
    else state.remove(kind, key);
    yield;
  }
}

export function stepOf({ nodes, moves, drafts, impacts, durationMs }: Chapter): RollPlan["steps"][number] {
  const [moving, waiting] = [withFate(moves, "moves").length, moves.filter((move) => move.untilNodeReturns).length];
  const parts = [
    moving > 0 ? count(moving, "pod moves", "pods move") : "no pod moves",
    ...(waiting > 0 ? [`${count(waiting, "waits", "wait")} for the node`] : []),
    ...headlines(drafts),
  ];
  return {
    nodes: [...nodes],
    seconds: secondsOf(durationMs),
    outageSeconds: impacts.reduce((sum, { outageMs }) => sum + secondsOf(outageMs), 0),
    summary: parts.join("; "),
  };
}
