import { budgetStatus } from "@/lib/cluster/budgets";
import { memo } from "@/lib/cluster/memo";
import type { Budget, Pod } from "@/lib/cluster/objects";
import { isFinished, isTerminating, podsOn, selecting } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { inChanceOrder } from "./draw";
import type { Fit } from "./filters";
import { sum, type Site } from "./plugin";
import type { Rejection } from "./rejection";

export interface Preemption {
  node: string;
  /** It may include pods that are terminating already. */
  victims: readonly Pod[];
  /** Another node or another victim would have served as well. */
  tied: boolean;
}

interface Candidate extends Preemption {
  key: string;
  /** Compared in order; lower is better. */
  harm: readonly number[];
}

/** The rejections that removing pods from the node could lift. */
const CURABLE: ReadonlySet<Rejection["reason"]> = new Set([
  "host-port-taken",
  "no-room",
  "claim-in-use",
  "disk-in-use",
  "attach-limit",
  "spread",
  "pod-anti-affinity",
]);
const ENOUGH_CANDIDATES = 100;

export const isCurable = ({ reason }: Rejection): boolean => CURABLE.has(reason);

const lowestPriority = memo((pods: readonly Pod[]) => Math.min(...pods.map(({ spec }) => spec.priority)));
const startOf = (pod: Pod): number => pod.startedAt ?? Number.MAX_SAFE_INTEGER;
const byImportance = (a: Pod, b: Pod): number => b.spec.priority - a.spec.priority || startOf(a) - startOf(b);
const byHarm = (a: Candidate, b: Candidate): number =>
  a.harm.map((amount, index) => amount - (b.harm[index] ?? 0)).find(Boolean) ?? 0;

/** The least harmful way to make room on one of these nodes, whose rejections are curable. */
export function preempt(
  state: ClusterState,
  pod: Pod,
  fit: Fit,
  sites: readonly Site[],
  seed: number,
): Preemption | undefined {
  if (pod.spec.neverPreempts) return undefined;
  const allowance = memo((budget: Budget) => budgetStatus(state, budget).allowed);
  const candidates: Candidate[] = [];
  for (const site of sites) {
    if (lowestPriority(site.residents) >= pod.spec.priority) continue;
    const candidate = victimsOn(state, pod, fit, site, allowance, seed);
    if (candidate && candidates.push(candidate) === ENOUGH_CANDIDATES) break;
  }
  const [best, next] = inChanceOrder(candidates, seed, pod.key).sort(byHarm);
  return best && { node: best.node, victims: best.victims, tied: best.tied || (!!next && byHarm(best, next) === 0) };
}

/** A pod that has preempted lets its victims go before it looks for others. */
export const awaitsVictims = (state: ClusterState, pod: Pod): boolean =>
  pod.nominatedNode !== undefined &&
  podsOn(state, pod.nominatedNode).some((other) => isTerminating(other) && other.spec.priority < pod.spec.priority);

/** Removes every lower pod, then puts back all that it can: first those that a budget protects, then by importance. */
function victimsOn(
  state: ClusterState,
  pod: Pod,
  fit: Fit,
  site: Site,
  allowance: (budget: Budget) => number,
  seed: number,
): Candidate | undefined {
  const { node } = site;
  const fitsBeside = (residents: readonly Pod[]): boolean => !fit.firstRejection({ node, residents, supposed: true });
  const residents = site.residents.filter((other) => !isFinished(other));
  let kept = residents.filter((other) => other.spec.priority >= pod.spec.priority);
  if (!fitsBeside(kept)) return undefined;

  const lower = inChanceOrder(
    residents.filter((other) => other.spec.priority < pod.spec.priority),
    seed,
    pod.key,
  ).sort(byImportance);
  const guarded = beyondBudget(state, lower, allowance);
  const victims: Pod[] = [];
  for (const other of new Set([...guarded, ...lower])) {
    const withIt = [...kept, other];
    if (fitsBeside(withIt)) kept = withIt;
    else victims.push(other);
  }

  const [first] = victims.sort(byImportance);
  if (!first) return undefined;
  const harm = [
    victims.filter((victim) => guarded.includes(victim)).length,
    first.spec.priority,
    // The offset makes every priority positive, so that one more victim is always worse.
    sum(victims.map(({ spec }) => spec.priority + 2 ** 31)),
    victims.length,
    -startOf(first),
  ];
  const tied = victims.some((victim) => kept.some((spared) => byImportance(victim, spared) === 0));
  return { key: node.key, node: node.name, victims, tied, harm };
}

/** Budgets are only a preference here, and one with an empty selector is overlooked. */
function beyondBudget(state: ClusterState, pods: readonly Pod[], allowance: (budget: Budget) => number): Pod[] {
  const left = new Map<Budget, number>();
  return pods.filter((pod) => {
    const budgets = selecting(state, "PodDisruptionBudget", pod).filter(({ selector }) => selector?.length);
    for (const budget of budgets) left.set(budget, (left.get(budget) ?? allowance(budget)) - 1);
    return budgets.some((budget) => (left.get(budget) ?? 0) < 0);
  });
}
