import { idOf } from "./findings/draft";
import { withFate } from "./moves";
import type { Ranking } from "./order";
import { alarms } from "./report";
import type { Question } from "./setting";
import { runStage, type Stage } from "./stage";

/** How many further nodes are offered, one by one, to a batch that is not full. */
const OFFERS = 6;

/** Up to `most` of the next nodes that do no more harm together than each does alone. It always holds the first. */
export function* largestSafeBatch(question: Question, ranking: Ranking, most: number): Generator<void, Stage> {
  const batches = new Batches(question, ranking);
  const first = (size: number): string[] => ranking.nodes.slice(0, size);
  let size = Math.min(most, ranking.nodes.length);
  let stage = yield* batches.ifSafe(first(size));
  while (!stage) stage = yield* batches.ifSafe(first((size = Math.floor(size / 2))));

  for (const node of ranking.nodes.slice(size, size + OFFERS)) {
    if (stage.nodes.length >= most) break;
    const larger: Stage | undefined = yield* batches.ifSafe([...stage.nodes, node]);
    if (!larger && question.options.order === "given") break;
    stage = larger ?? stage;
  }
  return stage;
}

class Batches {
  private readonly alone = new Map<string, Stage>();

  constructor(
    private readonly question: Question,
    private readonly ranking: Ranking,
  ) {}

  *ifSafe(nodes: readonly string[]): Generator<void, Stage | undefined> {
    if (nodes.length === 1) return yield* this.stageOf(nodes.join());
    const { question } = this;
    const together = yield* runStage({ ...question, nodes, options: { ...question.options, parallel: nodes.length } });
    const added = new Set(alarms(together.drafts).map(idOf));
    let stuck = stuckIn(together);
    for (const node of nodes) {
      if (added.size === 0 && stuck <= 0) break;
      const own = yield* this.stageOf(node);
      for (const draft of own.drafts) added.delete(idOf(draft));
      stuck -= stuckIn(own);
    }
    return added.size === 0 && stuck <= 0 ? together : undefined;
  }

  private *stageOf(node: string): Generator<void, Stage> {
    const stage =
      this.alone.get(node) ?? (yield* runStage({ ...this.question, nodes: [node] }, this.ranking.trials.get(node)));
    this.alone.set(node, stage);
    return stage;
  }
}

const stuckIn = ({ worst: { moves } }: Stage): number =>
  withFate(moves, "pending").length + withFate(moves, "blocked").length;
