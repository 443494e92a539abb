import { podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import type { Question } from "../scenario";
import type { BatchResult, BatchSummary } from "./batch";
import type { Simulation } from "./simulation";

/** The batches of a scenario, one after the other. */
export interface Course {
  batches: BatchSummary[];
  /** The cluster at the end. */
  after: ClusterState;
  /** The nodes whose pods have changed. */
  touched: ReadonlySet<string>;
  /** Of a roll: how many of its nodes can be away at once with no added harm. */
  bearableParallel?: number;
}

/** Has `next` take a batch from the nodes that remain, each time on the cluster as the last batch left it. */
export function* play(
  question: Question,
  next: (remaining: Question) => Generator<void, BatchResult>,
): Generator<void, Course> {
  const batches: BatchSummary[] = [];
  const touched = new Set<string>();
  let { state, nodes, config } = question;
  while (nodes.length > 0) {
    const { worst, ...batch } = yield* next({ ...question, state, nodes, config });
    batches.push({ ...batch, moves: worst.moves });
    for (const node of worst.touched) touched.add(node);
    nodes = nodes.filter((node) => !batch.nodes.includes(node));
    if (question.how !== "rolled") return { batches, after: worst.after, touched };
    if (state === question.state) state = state.fork();
    yield* carryOver(worst, state);
    config = { ...config, now: worst.endedAt + 1000 };
  }
  return { batches, after: state, touched };
}

/** Makes `state` what the simulation has left. Forks of forks would make each batch slower than the last. */
function* carryOver({ after, written, nodes, comeBack }: Simulation, state: ClusterState): Generator<void> {
  const ends = written.map(({ kind, key }) => ({ kind, key, was: state.get(kind, key), is: after.get(kind, key) }));
  for (const { kind, key, was, is } of ends) {
    // A node that is back as it was is left alone, so that what is known of the nodes as a whole stays good.
    if (was?.kind === "Node" && is?.kind === "Node" && was.unschedulable === is.unschedulable) continue;
    if (is) state.put(is);
    else state.remove(kind, key);
    yield;
  }
  for (const node of comeBack ? [] : nodes) {
    for (const { key } of podsOn(state, node)) state.remove("Pod", key);
    state.remove("Node", node);
  }
}
