import type { Pod } from "@/lib/cluster/objects";
import { ownerOf } from "@/lib/cluster/owners/list";
import { isActive } from "@/lib/cluster/pods";
import { CORDON_TAINT, tolerates } from "@/lib/cluster/taints";
import { interrupted } from "../outcomes/moves";
import type { Simulation, Variant } from "./simulation";

/** A pod with this many nodes to choose from does not depend on who came first. */
const AMPLE_CHOICE = 10;
/** Roughly how many pods all variants together may move. */
const EFFORT = 120;
/** A roll pays for them at every batch, and previews each batch again before it begins. */
const MOST_VARIANTS = { drain: 18, roll: 6 };
/** In a cluster beyond this size, a pod that finds no node is costly to simulate. */
const SMALL_CLUSTER = 100;

const instant = (): number => 10;
/** A grace period of days is a ceiling that no pod means to use. */
const wholeGrace = (pod: Pod): number => Math.min(pod.spec.gracePeriodSeconds, 300) * 1000;

export const noVariants = (): Variant[] => [];

/** The other variants that are worth running, given how the first went. */
export function variantsAfter(first: Simulation): Variant[] {
  const moved = interrupted(first.moves).length;
  const placementVaries = moved > 0 && placementMayVary(first);
  if (!placementVaries && !timingMayMatter(first)) return [];
  const searches = placementVaries && first.state.all("Node").length <= SMALL_CLUSTER;
  const most = MOST_VARIANTS[first.how === "rolled" ? "roll" : "drain"];
  const seeded = searches ? Math.max(0, Math.min(most, 6 * moved, Math.floor(EFFORT / moved)) - 3) : 0;
  return [
    { seed: 1, stopMs: instant, turnOf: hardestLast(first, "cpu") },
    { seed: 2, stopMs: wholeGrace, turnOf: hardestLast(first, "memory") },
    ...Array.from({ length: seeded }, (_, index) => ({
      seed: 3 + index,
      stopMs: [undefined, instant, wholeGrace][index % 3],
    })),
  ];
}

/** The worst order is likely the one in which others take the room before the choosiest and largest pods ask. */
function hardestLast({ moves, histories }: Simulation, resource: "cpu" | "memory"): Variant["turnOf"] {
  const turns = new Map(
    moves.map(({ pod }) => {
      const choice = histories.of(histories.lastOf(pod)).placed?.feasible ?? 0;
      const size = pod.spec.requests[resource] ?? 0;
      return [pod.uid, resource === "cpu" ? [size, -choice] : [-choice, size]];
    }),
  );
  return (uid) => turns.get(uid) ?? [];
}

/** `rivals` counts further pods that look for a node at the same time. */
export function placementMayVary({ trace }: Simulation, rivals = 0): boolean {
  const placements = trace.filter((event) => event.type === "placed");
  const enough = Math.min(placements.length + rivals, AMPLE_CHOICE);
  return (
    placements.some(({ pod, feasible }) => feasible < enough || tolerates(pod.spec.tolerations, CORDON_TAINT)) ||
    trace.some((event) => event.type === "unschedulable" && !event.hopeless) ||
    trace.some(({ type }) => type === "preempts" || type === "replacement-withheld")
  );
}

/** At the fast pace the next node begins as soon as pods have stopped. A Job's replacement comes after a fixed delay. */
const timingMayMatter = ({ options, nodes, moves }: Simulation): boolean =>
  Boolean(options.deadlineSeconds) ||
  (options.pace === "fast" && nodes.length > options.parallel) ||
  moves.some(({ pod, workload }) => ownerOf(workload).runsToCompletion && isActive(pod));
