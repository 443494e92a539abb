/** A drain of nodes that will be lost at a known time, whatever happens. */
import type { Pod } from "@/lib/cluster/objects";
import type { RunEvent } from "./events";
import { giveUp } from "./nodes/emptying";
import { SETTLE_MS, type PolicyInput } from "./policy-input";
import { isAwaited, nodesIn, type Run } from "./run";

export const hasDeadline = ({ plan }: Run): boolean => Boolean(plan.options.deadlineSeconds);

/** No pause moves it. */
export const lostAt = (run: Run): number => run.createdAt + (run.plan.options.deadlineSeconds || Infinity) * 1000;

export function graceMs({ plan }: Run, pod: Pod): number {
  const { gracePeriodSeconds: given = -1 } = plan.options;
  return (given < 0 ? pod.spec.gracePeriodSeconds : given) * 1000;
}

/**
 * From then on only its budget holds a pod back. That leaves it its grace period, but few pods use all of theirs, so
 * the careful pace keeps at least half of the time.
 */
export const hurriesAt = (run: Run, pod: Pod): number =>
  Math.max(lostAt(run) - graceMs(run, pod) - SETTLE_MS, (run.createdAt + lostAt(run)) / 2);

export const isHurried = (input: PolicyInput, pod: Pod): boolean => input.reached(hurriesAt(input.run, pod));

export const checkLoss = (input: PolicyInput): RunEvent[] =>
  nodesIn(input.run, "draining").flatMap((node) => {
    const left = hasDeadline(input.run) ? (node.pods?.filter(isAwaited) ?? []) : [];
    if (left.length === 0 || !input.reached(lostAt(input.run))) return [];
    const accepted = input.run.accepted.flatMap(({ code, pods }) => (code === "deadline" ? pods : []));
    const asAccepted = left.every(({ key }) => accepted.includes(key));
    return giveUp(input, node, asAccepted ? "As accepted, its deadline passed" : "Its deadline passed");
  });
