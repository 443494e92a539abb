import type { WorkloadRef } from "@/lib/api/common";
import { groupBy, groups, type Group } from "@/lib/api/group";
import { majorityOf, minimumOf, type Minimum } from "@/lib/cluster/application";
import { ownerOf } from "@/lib/cluster/owners/list";
import { isActive, isDaemon, isFinished, isMirror, isServing } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { podsOfWorkload, workloadController, workloadOf } from "@/lib/cluster/workloads";
import { SETTLE_MS } from "@/lib/drain/policy-input";
import type { Question } from "../scenario";
import type { Bystander, Move, Subject } from "./moves";
import type { PodHistories } from "./pod-histories";
import { goesDown, readinessOf, type Readiness, type Shift } from "./readiness";
import { surgeProspect, type Prospect } from "./surge-prospect";

export interface Impact extends Readiness, Prospect {
  workload: WorkloadRef;
  /** Its pods that the scenario takes, stops or preempts. */
  about: Group<Subject>;
  /** The replicas that its controller asks for. */
  wanted: number;
  minimum?: Minimum;
  /** Ready once all has settled with the nodes still away. */
  whileAway: number;
  pendingReplacements: number;
}

/** Kubernetes takes most of a minute to call a node unreachable, and pods tolerate that for five more. */
export const UNNOTICED_MS = 350_000;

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
  // A daemon or static pod serves its own node, unless a Service says otherwise.
  const isAffected = ({ pod, fate, stopped }: Move): boolean =>
    fate.outcome === "stays" ? stopped && !isDaemon(pod) && !isMirror(pod) : !isFinished(pod);
  const affected = [...moves.filter(isAffected), ...bystanders];
  const impacts = new Map<string, Impact>();
  for (const group of groups(affected, ({ workload }) => workload.uid)) {
    const [{ workload }] = group;
    const own = shiftsOf.get(workload.uid) ?? [];
    const readiness = readinessOf(podsOfWorkload(question.state, workload), own);
    const whileAway = own.reduce((ready, shift) => (later.has(shift) ? ready : ready + shift.by), readiness.now);
    const leaving = group.filter((one) => !("stopped" in one && one.stopped));
    const only = readiness.now === 1 ? leaving.find(({ pod }) => isServing(pod)) : undefined;
    const controller = workloadController(question.state, workload);
    const isLost = question.how === "lost" || group.some((one) => "fate" in one && one.late?.evicted === false);
    impacts.set(workload.uid, {
      workload,
      ...readiness,
      ...(only && "fate" in only && !isLost && surgeProspect(question, only)),
      about: group,
      wanted: (controller && ownerOf(workload).wanted?.(controller)) ?? readiness.now,
      minimum:
        minimumOf(question.state, workload, group[0].pod) ??
        (isLost ? presumedMinimum(workload, readiness.now) : undefined),
      whileAway,
      outageMs: readiness.outageMs + (isLost && goesDown(readiness) ? UNNOTICED_MS : 0),
      pendingReplacements: mostWithoutPlace(leaving, histories),
    });
    yield;
  }
  return impacts;
}

/** A drain takes one member at a time, but a loss may take the majority of a store that Sluice does not know. */
const presumedMinimum = (workload: WorkloadRef, members: number): Minimum | undefined =>
  ownerOf(workload).keepsNames && members > 2
    ? { ready: majorityOf(members), because: "if it has a quorum" }
    : undefined;

/** A run calls a replacement pending once its predecessor has been gone for a moment; a shorter gap does not count. */
function mostWithoutPlace(leaving: readonly Subject[], histories: PodHistories): number {
  const gaps = leaving.flatMap(({ pod }) => {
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
