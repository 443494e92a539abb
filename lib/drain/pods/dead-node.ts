/** A pod that was down with its node counts for no workload's Ready replicas, so its return is followed by itself. */
import { ownerOf } from "@/lib/cluster/owners/list";
import type { PolicyInput } from "../policy-input";
import { isTaken, type PodProgress } from "../run";
import { setbackOf, targetOf } from "./recovery";

export function stillDown({ state, run }: PolicyInput): PodProgress[] {
  return [...run.pods.values()].filter((pod) => {
    const progress = pod.onDeadNode && run.workloads.get(pod.workload.uid);
    if (!progress || !pod.replaceable || !isTaken(pod) || pod.replacement?.readyAt !== undefined) return false;
    return progress.ready < targetOf(state, { ...progress, expected: Infinity });
  });
}

/** Its owner makes no other pod of its name while it exists. */
export const keepsItsName = (pod: PodProgress): boolean =>
  pod.goneAt === undefined && ownerOf(pod.workload).keepsNames === true;

export function whyDown(input: PolicyInput, pod: PodProgress): string {
  const cause = keepsItsName(pod)
    ? `it is still Terminating on ${pod.node}, and is not replaced until it is gone. If that machine is off, drain it as powered off`
    : (setbackOf(input, pod)?.message ?? "its replacement is not Ready");
  return `${pod.key} does not run elsewhere: ${cause}.`;
}
