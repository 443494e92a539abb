/**
 * github.com/kubernetes-sigs/jobset at 08dfbdfd: pkg/controllers/failure_policy.go. When one of its Jobs fails, the first
 * rule that matches decides, and without one all its Jobs start over while restarts are left.
 */
import { keyOf, type Pod } from "../objects";
import type { ClusterState } from "../state";
import { peersOf } from "./members";
import type { JobSet } from "./objects";
import type { Operator } from "./operator";

const [SET, REPLICATED_JOB] = ["jobset.sigs.k8s.io/jobset-name", "jobset.sigs.k8s.io/replicatedjob-name"];

export const jobSet: Operator<JobSet> = {
  name: "JobSet",
  reads: ["JobSet"],
  manages: ({ labels }) => labels[SET] !== undefined,
  objectOf: (state, { namespace, labels }) => state.get("JobSet", keyOf(namespace, labels[SET] ?? "")),
  runsWork: true,
};

/** The JobSet as it is left and the pods that start over, if it restarts this pod's Job once that fails for `reason`. */
export function restartAfter(state: ClusterState, pod: Pod, reason: string): { set: JobSet; pods: Pod[] } | undefined {
  const set = jobSet.manages(pod) ? jobSet.objectOf(state, pod) : undefined;
  if (!set) return undefined;
  const allows = (list: readonly string[], value = ""): boolean => list.length === 0 || list.includes(value);
  // The Job's message is not known, so a rule that reads it counts only for the worse.
  const { action = "RestartJobSet" } =
    set.rules.find(
      ({ action, reasons, jobs, readsMessage }) =>
        allows(reasons, reason) &&
        allows(jobs, pod.labels[REPLICATED_JOB]) &&
        (!readsMessage || action === "FailJobSet"),
    ) ?? {};
  const restartsLeft = set.restartsLeft - Number(!action.endsWith("IgnoreMaxRestarts"));
  if (!action.startsWith("Restart") || restartsLeft < 0) return undefined;
  const pods = peersOf(state, pod, { [SET]: set.name }).filter(
    ({ owner }) => action.startsWith("RestartJobSet") || owner?.uid === pod.owner?.uid,
  );
  return { set: { ...set, restartsLeft }, pods };
}
