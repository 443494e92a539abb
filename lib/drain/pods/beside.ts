import type { Pod } from "@/lib/cluster/objects";
import { isActive, isServing } from "@/lib/cluster/pods";
import { podsOfWorkload, workloadName } from "@/lib/cluster/workloads";
import { hasDeadline } from "../deadline";
import type { PolicyInput } from "../policy-input";
import { isAwaited, isTaken, type PodProgress } from "../run";
import type { TimedWait } from "./pace";
import { setbackOf } from "./recovery";

/** Its replacement may simply need more time. */
const isUnderway = (input: PolicyInput, pod: PodProgress): boolean =>
  isTaken(pod) && pod.replaceable && pod.replacement?.readyAt === undefined && !setbackOf(input, pod);

const isStarting = (pod: Pod): boolean =>
  isActive(pod) && !pod.ready && !pod.trouble && pod.unschedulable === undefined;

/** Neither run's preview knew of the other's evictions, so one at a time moves a workload, and one with a deadline first. */
export function besideWait(input: PolicyInput, pod: PodProgress, live: Pod): TimedWait | undefined {
  if (!isServing(live) || pod.wayOut) return undefined;
  const name = workloadName(pod.workload);
  for (const run of input.beside) {
    const theirs = run.workloads.get(pod.workload.uid)?.pods.filter((other) => run.open.has(other)) ?? [];
    const goesFirst = hasDeadline(run) && !hasDeadline(input.run);
    const isAhead = (other: PodProgress): boolean =>
      isUnderway({ ...input, run, known: new Map() }, other) || (goesFirst && isAwaited(other) && !other.wait?.stuck);
    if (theirs.some(isAhead))
      return { message: `Run ${run.plan.id} is moving another replica of ${name}.`, stuck: false, waysOut: [] };
  }
  return hasDeadline(input.run) ? startingWait(input, pod) : undefined;
}

/** A drain that does not queue meets workloads in the middle of a move, and its preview has to know that it waits for them. */
function startingWait(input: PolicyInput, pod: PodProgress): TimedWait | undefined {
  const { state, run } = input;
  const progress = run.workloads.get(pod.workload.uid);
  const { pace, recoveryTimeoutSeconds } = run.plan.options;
  if (pace !== "careful" || !progress) return undefined;
  const starting = podsOfWorkload(state, pod.workload).find(
    (other) =>
      progress.known.has(other.uid) &&
      isStarting(other) &&
      !run.nodes.has(other.node ?? "") &&
      !progress.pods.some(({ replacement }) => replacement?.uid === other.uid) &&
      !input.reached(other.createdAt + recoveryTimeoutSeconds * 1000),
  );
  return starting && { message: `It stays while ${starting.name} starts.`, stuck: false, waysOut: [] };
}
