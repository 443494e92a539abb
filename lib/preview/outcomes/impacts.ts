import type { WorkloadRef } from "@/lib/api/common";
import type { Pod } from "@/lib/cluster/objects";
import { isActive, isFinished, isServing } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { podsOfWorkload, workloadOf } from "@/lib/cluster/workloads";
import { SETTLE_MS } from "@/lib/drain/policy-input";
import { groupBy, groups, type Group } from "@/lib/api/group";
import type { Question } from "../question";
import type { Bystander, Move } from "./moves";
import type { PodHistories } from "./pod-histories";
import { readinessOf, type Readiness, type Shift } from "./readiness";
import { surgeProspect, type Prospect } from "./surge-prospect";

export interface Impact extends Readiness, Prospect {
  workload: WorkloadRef;
  /** Ready once all has settled with the nodes still away. */
  whileAway: number;
  pendingReplacements: number;
}

interface Evidence {
  moves: readonly Move[];
  bystanders: readonly Bystander[];
  after: ClusterState;
  shifts: readonly Shift[];
  /** How many of the shifts came before the nodes' return. */
  shiftsWhileAway: number;
  histories: PodHistories;
}

/** For every workload that has an unfinished pod in the drain, or loses one to it. */
export function* impactsOf(question: Question, evidence: Evidence): Generator<void, Map<string, Impact>> {
  const { moves, bystanders, after, shifts, shiftsWhileAway, histories } = evidence;
  const shiftsOf = groupBy(shifts, ({ pod }) => workloadOf(after, pod).uid);
  const later = new Set(shifts.slice(shiftsWhileAway));
  const affected = [...moves.filter(({ pod, fate }) => fate.outcome !== "stays" && !isFinished(pod)), ...bystanders];
  const impacts = new Map<string, Impact>();
  for (const group of groups(affected, ({ workload }) => workload.uid)) {
    const [{ workload }] = group;
    const own = shiftsOf.get(workload.uid) ?? [];
    const readiness = readinessOf(podsOfWorkload(question.state, workload), own);
    const whileAway = own.reduce((ready, shift) => (later.has(shift) ? ready : ready + shift.by), readiness.now);
    const pendingReplacements = mostWithoutPlace(
      group.map(({ pod }) => pod),
      histories,
    );
    const only = readiness.now === 1 ? group.find(({ pod }) => isServing(pod)) : undefined;
    const prospect = only && "fate" in only ? surgeProspect(question, only) : {};
    impacts.set(workload.uid, { workload, ...readiness, whileAway, pendingReplacements, ...prospect });
    yield;
  }
  return impacts;
}

/** A run calls a replacement pending once its predecessor has been gone for a moment; a shorter gap does not count. */
function mostWithoutPlace(pods: readonly Pod[], histories: PodHistories): number {
  const gaps = pods.flatMap((pod) => {
    const { gone, "never-terminates": held } = histories.of(pod);
    const [from, to] = [(gone ?? held)?.at, histories.volumeAwaitedBy(pod) ? Infinity : histories.replacedAt(pod)];
    return pod.owner && isActive(pod) && from !== undefined && to - from > SETTLE_MS / 2 ? [{ from, to }] : [];
  });
  const openAt = (time: number): number => gaps.filter(({ from, to }) => from <= time && time < to).length;
  return gaps.reduce((most, { from }) => Math.max(most, openAt(from)), 0);
}

/** The outage is the first that any has, so among variants that of the estimated timing where it has one. */
export function atWorst(impacts: Group<Impact>): Impact {
  const lowest = (field: "lowest" | "after" | "whileAway"): number =>
    Math.min(...impacts.map((impact) => impact[field]));
  return {
    ...(impacts.find(({ surge }) => surge === "impossible") ?? impacts[0]),
    lowest: lowest("lowest"),
    after: lowest("after"),
    whileAway: lowest("whileAway"),
    outageMs: impacts.find(({ outageMs }) => outageMs > 0)?.outageMs ?? 0,
    pendingReplacements: Math.max(...impacts.map((impact) => impact.pendingReplacements)),
  };
}
