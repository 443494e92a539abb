/** Pods that the run lets finish. */
import { listed } from "@/lib/api/common";
import { roughly } from "@/lib/api/message";
import type { RunEvent } from "../events";
import type { PolicyInput } from "../policy-input";
import { isAwaited, isWaitedFor, nodesIn, type NodeProgress, type PodProgress, type Run } from "../run";
import type { TimedWait } from "./pace";
import { workSeconds } from "./selection";

/** It counts from the cordon, and anew from each time that the run is resumed. */
export const workEndsAt = (run: Run, pod: PodProgress): number =>
  Math.max(run.nodes.get(pod.node)?.cordonedAt ?? 0, run.activeSince) + workSeconds(run.plan.options) * 1000;

/** All that is left on it is work, so it does not keep a drain's next node from beginning. */
export function onlyWaitsForWork(run: Run, node: NodeProgress): boolean {
  if (run.plan.options.roll || workSeconds(run.plan.options) === 0) return false;
  const left = node.pods?.filter(isAwaited) ?? [];
  return left.length > 0 && left.every(isWaitedFor);
}

const clock = (time: number): string => new Date(time).toISOString().replace(/\.\d+Z$/, "Z");

export function workWait({ run, reached }: PolicyInput, pod: PodProgress): TimedWait {
  const { startedAt = 0, deadlineAt } = pod.work ?? {};
  const [cordonedAt, endsAt] = [run.nodes.get(pod.node)?.cordonedAt ?? 0, workEndsAt(run, pod)];
  const age =
    startedAt > 0
      ? ` It had run for ${roughly(Math.max(0, Math.round((cordonedAt - startedAt) / 1000)))} at the cordon.`
      : "";
  const deadline = deadlineAt === undefined ? "" : ` Kubernetes stops it at ${clock(deadlineAt)}.`;
  const stuck = reached(endsAt);
  const wait = stuck
    ? "It has not finished in time, and is not evicted unasked."
    : `The run lets it finish until ${clock(endsAt)}.`;
  return { message: wait + age + deadline, stuck, waysOut: ["skip", "evict"] };
}

/** Once the time is up and nothing else is on its way, a person has to decide. */
export function checkWork({ run, reached }: PolicyInput): RunEvent[] {
  const seconds = workSeconds(run.plan.options);
  const left = seconds === 0 ? [] : nodesIn(run, "draining").flatMap((node) => node.pods?.filter(isAwaited) ?? []);
  const late = left.filter((pod) => isWaitedFor(pod) && reached(workEndsAt(run, pod)));
  if (late.length === 0 || left.some((pod) => !isWaitedFor(pod) && !pod.wait?.stuck)) return [];
  const names = listed(late.map(({ key }) => key));
  const message = `${names} did not finish within ${roughly(seconds)}, and nothing of it was evicted. Resuming waits as long again.`;
  return [{ type: "paused", message }];
}
