import type { ClusterState } from "@/lib/cluster/state";
import type { BatchSummary } from "../prediction";
import type { Question } from "../question";
import { summarise } from "../report/predict";
import { simulateBatch } from "./batch";
import type { Simulation } from "./simulation";

/** Makes `state` what the simulation has left. */
export function* carryOver({ after, written }: Simulation, state: ClusterState): Generator<void> {
  const ends = written.map(({ kind, key }) => ({ kind, key, was: state.get(kind, key), is: after.get(kind, key) }));
  for (const { kind, key, was, is } of ends) {
    // A node that is back as it was is left alone, so that what is known of the nodes as a whole stays good.
    if (was?.kind === "Node" && is?.kind === "Node" && was.unschedulable === is.unschedulable) continue;
    if (is) state.put(is);
    else state.remove(kind, key);
    yield;
  }
}

/**
 * A drain of many nodes: all are cordoned, and each is emptied once the last one's pods have settled. It ends at the
 * first that is blocked. This takes time in proportion to the pods, where one simulation of all takes its square.
 */
export function* drainInTurn(question: Question): Generator<void, BatchSummary[]> {
  const state = question.state.fork();
  const cordoned = new Set(question.nodes);
  for (const node of question.nodes.flatMap((name) => state.get("Node", name) ?? []))
    state.put({ ...node, unschedulable: true });
  const batches: BatchSummary[] = [];
  let { now } = question.config;
  for (const name of question.nodes) {
    const config = { ...question.config, now };
    const batch = yield* simulateBatch({ ...question, state, nodes: [name], cordoned, config });
    batches.push(summarise(batch));
    if (batch.findings.some(({ severity }) => severity === "blocker")) break;
    yield* carryOver(batch.worst, state);
    now = batch.worst.endedAt + 1000;
  }
  return batches;
}
