import { alarms, idOf } from "../findings/rule-finding";
import { withFate } from "../outcomes/moves";
import type { Question } from "../scenario";
import { simulateBatch, type BatchResult } from "../simulate/batch";
import { noVariants } from "../simulate/variants";
import type { Ranking } from "./order";

/** How many further nodes are offered, one by one, to a batch that is not full. */
const OFFERS = 6;

/** Up to `most` of the next nodes that do no more harm together than each does alone. It always holds the first. */
export function* largestSafeBatch(question: Question, ranking: Ranking, most: number): Generator<void, BatchResult> {
  const batches = new BatchSearch(question, ranking);
  const first = (size: number): string[] => ranking.nodes.slice(0, size);
  let size = Math.min(most, ranking.nodes.length);
  let batch = yield* batches.ifSafe(first(size));
  while (!batch) batch = yield* batches.ifSafe(first((size = Math.floor(size / 2))));

  for (const node of ranking.nodes.slice(size, size + OFFERS)) {
    if (batch.nodes.length >= most) break;
    const larger: BatchResult | undefined = yield* batches.ifSafe([...batch.nodes, node]);
    if (!larger && question.options.order === "given") break;
    batch = larger ?? batch;
  }
  return batch;
}

class BatchSearch {
  private readonly alone = new Map<string, BatchResult>();

  constructor(
    private readonly question: Question,
    private readonly ranking: Ranking,
  ) {}

  *ifSafe(nodes: readonly string[]): Generator<void, BatchResult | undefined> {
    const { question, ranking } = this;
    const together = { ...question, nodes, options: { ...question.options, parallel: nodes.length } };
    if (nodes.length === 1) return yield* simulateBatch(together, ranking.simulations.get(nodes.join()));
    const glance = yield* simulateBatch(together, undefined, noVariants);
    if (yield* this.addsHarm(glance)) return undefined;
    const batch = yield* simulateBatch(together, glance.worst);
    return (yield* this.addsHarm(batch)) ? undefined : batch;
  }

  /** Each node alone counts with its first variant only, so that one with a tight fit gets no company. */
  private *addsHarm(together: BatchResult): Generator<void, boolean> {
    let added = alarms(together.findings);
    let stuck = stuckIn(together);
    for (const node of together.nodes) {
      if (added.length === 0 && stuck <= 0) break;
      const own =
        this.alone.get(node) ??
        (yield* simulateBatch({ ...this.question, nodes: [node] }, this.ranking.simulations.get(node), noVariants));
      this.alone.set(node, own);
      const ids = new Set(own.findings.map(idOf));
      added = added.filter((finding) => !ids.has(idOf(finding)));
      stuck -= stuckIn(own);
    }
    return added.length > 0 || stuck > 0;
  }
}

const stuckIn = ({ worst: { moves } }: BatchResult): number =>
  withFate(moves, "pending").length + withFate(moves, "blocked").length;
