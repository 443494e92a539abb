import { isActive } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { CORDON_TAINT, tolerates } from "@/lib/cluster/taints";
import { estimatedTiming, type Timing } from "@/lib/simulation/timing";
import { interrupted } from "./moves";
import type { Trial } from "./trial";

const INSTANT_MS = 10;
/** A pod with this many nodes to choose from does not depend on who came first. */
const AMPLE_CHOICE = 10;
const MOST_VARIANTS = 24;
/** Roughly how many pod moves, times nodes to try them on, all variants together may cost. */
const EFFORT = 1500;

/**
 * A variant is one way for the things to fall that Kubernetes leaves open. Its number seeds orders and tie-breaks,
 * and picks the stop times: as estimated in variant 0, instant in 1, the whole grace period in 2, and so on in turn.
 */
export function timingOf(state: ClusterState, variant: number): Timing {
  const { startMs, stopMs } = estimatedTiming(state);
  return {
    startMs,
    stopMs: (pod) => [stopMs(pod), INSTANT_MS, pod.spec.gracePeriodSeconds * 1000][variant % 3] ?? 0,
  };
}

/** How many variants to run, the first included, given how the first went. */
export function variantsWorthRunning(first: Trial): number {
  const moved = interrupted(first.moves).length;
  if (moved === 0) return 1;
  if (!placementMayVary(first)) return timingMayMatter(first) ? 3 : 1;
  const affordable = Math.floor(EFFORT / (moved * first.state.all("Node").length));
  return Math.max(3, Math.min(MOST_VARIANTS, 6 * moved, affordable));
}

function placementMayVary({ trace }: Trial): boolean {
  const placements = trace.filter((event) => event.type === "placed");
  const enough = Math.min(placements.length, AMPLE_CHOICE);
  return (
    placements.some(({ pod, feasible }) => feasible < enough || tolerates(pod.spec.tolerations, CORDON_TAINT)) ||
    trace.some(({ type }) => type === "unschedulable" || type === "preempts" || type === "replacement-withheld")
  );
}

/** At the fast pace the next node begins as soon as pods have stopped. A Job's replacement comes after a fixed delay. */
const timingMayMatter = ({ options, nodes, moves }: Trial): boolean =>
  (options.pace === "fast" && nodes.length > options.parallel) ||
  moves.some(({ pod, workload }) => workload.kind === "Job" && isActive(pod));
