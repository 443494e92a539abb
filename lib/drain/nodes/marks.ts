import { AUTOSCALER_SHIELDS, LASTING_MARKS, LOAD_BALANCER_LABEL, type Marks } from "@/lib/api/marks";
import type { Options } from "@/lib/api/options";
import type { Node } from "@/lib/cluster/objects";

const unlessEmpty = (marks: Marks): Marks | undefined => (Object.keys(marks).length > 0 ? marks : undefined);

/** What a claim sets, and what it must put back. `earlier` is what a claim that it takes over had to put back. */
export function marksFor(options: Options, live: Node, earlier: Marks = {}): { marks?: Marks; restore?: Marks } {
  const set: Marks = { ...dueOf(earlier, lastingPart(earlier)) };
  const restore: Marks = { ...lastingPart(earlier) };
  for (const key of options.roll ? AUTOSCALER_SHIELDS : []) {
    set[key] = "true";
    restore[key] = key in earlier ? earlier[key] : (live.annotations[key] ?? null);
  }
  if (options.leaveLoadBalancersSeconds !== undefined && !(LOAD_BALANCER_LABEL in live.labels)) {
    set[LOAD_BALANCER_LABEL] = "true";
    restore[LOAD_BALANCER_LABEL] = null;
  }
  return { marks: unlessEmpty(set), restore: unlessEmpty(restore) };
}

export const lastingPart = (restore: Marks = {}): Marks | undefined =>
  unlessEmpty(Object.fromEntries(LASTING_MARKS.flatMap((mark) => (mark in restore ? [[mark, restore[mark]]] : []))));

/** What to put back now, given what the node's next note still has to. */
export const dueOf = (restore: Marks = {}, kept: Marks = {}): Marks | undefined =>
  unlessEmpty(Object.fromEntries(Object.entries(restore).filter(([key]) => !(key in kept))));
