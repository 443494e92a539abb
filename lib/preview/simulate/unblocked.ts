import { budgetStatus } from "@/lib/cluster/budgets";
import type { Budget } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { withFate } from "../outcomes/moves";
import type { Question } from "../scenario";
import type { Simulation } from "./simulation";

/** As the remedy's patch does. A budget that would refuse even then has to go. */
function relax(state: ClusterState, key: string): void {
  const budget = state.get("PodDisruptionBudget", key);
  if (!budget) return;
  const relaxed: Budget = { ...budget, minAvailable: undefined, maxUnavailable: 1, status: undefined };
  const helps = budgetStatus(state, budget).allowed === 0 && budgetStatus(state, relaxed).allowed > 0;
  if (helps) state.put(relaxed);
  else state.remove(budget.kind, key);
}

/** The same question with the budgets and refusals lifted that held pods back, if any did. */
export function unblocked(simulation: Simulation): Question | undefined {
  const { state, config, moves } = simulation;
  const blocks = withFate(moves, "blocked").map(({ fate }) => fate.why);
  const relaxed = new Set(blocks.flatMap((block) => (block.reason === "budget" ? block.budget.key : [])));
  const overlapping = blocks.flatMap((block) => (block.reason === "budgets-overlap" ? block.budgets : []));
  const isRefused = config.refusals && blocks.some(({ reason }) => reason === "refused" || reason === "cordon");
  if (relaxed.size + overlapping.length === 0 && !isRefused) return undefined;
  const lifted = state.fork();
  for (const { kind, key } of overlapping) lifted.remove(kind, key);
  for (const key of relaxed) relax(lifted, key);
  return { ...simulation, state: lifted, config: { ...config, refusals: undefined } };
}
