import { budgetStatus } from "@/lib/cluster/budgets";
import type { Budget, BudgetStatus, Pod } from "@/lib/cluster/objects";
import { isServing, selecting } from "@/lib/cluster/pods";
import type { Actor, World } from "./world";

const FIELDS = ["observed", "allowed", "currentHealthy", "desiredHealthy", "expectedPods", "syncFailure"] as const;

const isSame = (a: BudgetStatus | undefined, b: BudgetStatus): boolean =>
  FIELDS.every((field) => a?.[field] === b[field]);

/** Keeps the stored status of budgets current, as far as the simulation touches their pods. */
export class DisruptionController implements Actor {
  private changed: Pod[] = [];
  private readonly current = new Set<string>();

  constructor(private readonly world: World) {}

  podChanged(before: Pod | undefined, after: Pod | undefined): void {
    if (before && after && isServing(before) === isServing(after)) return;
    const pod = after ?? before;
    if (pod) this.changed.push(pod);
  }

  /** A snapshot's status may be stale or missing, so it is computed once before anything relies on it. */
  verify(pods: readonly Pod[]): void {
    for (const budget of this.budgetsOf(pods)) if (!this.current.has(budget.key)) this.sync(budget);
  }

  catchUp(): void {
    if (this.changed.length === 0) return;
    const budgets = this.budgetsOf(this.changed);
    this.changed = [];
    for (const budget of budgets) this.sync(budget);
  }

  private budgetsOf(pods: readonly Pod[]): Set<Budget> {
    const budgets = new Set<Budget>();
    for (const pod of pods)
      for (const budget of selecting(this.world.state, "PodDisruptionBudget", pod)) budgets.add(budget);
    return budgets;
  }

  private sync(budget: Budget): void {
    const { state } = this.world;
    const status = budgetStatus(state, budget);
    this.current.add(budget.key);
    if (!isSame(budget.status, status))
      state.put({ ...budget, status, resourceVersion: this.world.unique(budget.resourceVersion) });
  }
}
