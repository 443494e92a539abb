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
    const { question, ranking } = this;
    const together = { ...question, nodes, options: { ...question.options, parallel: nodes.length } };
    if (nodes.length === 1) return yield* runStage(together, ranking.trials.get(nodes.join()));
    const glance = yield* runStage(together, undefined, noVariants);
    if (yield* this.addsHarm(glance)) return undefined;
    const stage = yield* runStage(together, glance.worst);
    return (yield* this.addsHarm(stage)) ? undefined : stage;
  }

  /** Each node alone counts with its first variant only, so that one with a tight fit gets no company. */
  private *addsHarm(together: Stage): Generator<void, boolean> {
    const added = new Set(alarms(together.drafts).map(idOf));
    let stuck = stuckIn(together);
    for (const node of together.nodes) {
      if (added.size === 0 && stuck <= 0) break;
      const own =
        this.alone.get(node) ??
        (yield* runStage({ ...this.question, nodes: [node] }, this.ranking.trials.get(node), noVariants));
      this.alone.set(node, own);
      for (const draft of own.drafts) added.delete(idOf(draft));
      stuck -= stuckIn(own);
    }
    return added.size > 0 || stuck > 0;
  }
}

const noVariants = (): [] => [];

const stuckIn = ({ worst: { moves } }: Stage): number =>
  withFate(moves, "pending").length + withFate(moves, "blocked").length;
