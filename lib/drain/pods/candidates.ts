import { areAlike } from "@/lib/cluster/alike";
import type { Pod } from "@/lib/cluster/objects";
import { operatorOf } from "@/lib/cluster/operators/list";
import { ownerOf } from "@/lib/cluster/owners/list";
import { livePod } from "@/lib/cluster/pods";
import { expectsSurge } from "../forecast";
import { awaitsTaint } from "../nodes/powered-off";
import { perDecision, type PolicyInput } from "../policy-input";
import { isAwaited, isTaken, type PodProgress } from "../run";
import { settlingOf } from "./recovery";

export interface Candidate {
  pod: PodProgress;
  live: Pod;
}

/** Pods that the policy judges once for all of them. Each has its own attempts, and nothing else of its own. */
export type Replicas = [Candidate, ...Candidate[]];

/** The pods that the draining nodes have yet to lose, in the run's order, where replicas follow each other. */
export const candidatesOf = (input: PolicyInput): Replicas[] => gathered(input, undefined);

const gathered = perDecision((input): Replicas[] => {
  const { state, run } = input;
  const found: Replicas[] = [];
  let [name, isDraining] = ["", false];
  let joins: ((next: Candidate) => boolean) | undefined;
  for (const pod of run.open) {
    if (pod.node !== name) {
      const node = run.nodes.get((name = pod.node));
      isDraining = node?.phase === "draining" && !awaitsTaint(run, node);
    }
    const live = isDraining && isAwaited(pod) && livePod(state, pod);
    if (!live) continue;
    const [candidate, last] = [{ pod, live }, found.at(-1)];
    if (last && areAlike(last[0].live, live) && (joins ??= likenessTo(input, last[0]))(candidate)) last.push(candidate);
    else {
      found.push([candidate]);
      joins = undefined;
    }
  }
  return found;
});

const isUntouched = ({ run }: PolicyInput, pod: PodProgress): boolean =>
  !isTaken(pod) && !pod.wayOut && !pod.surge && !pod.work && pod.key !== run.plan.ownPod;

/** What else the run knows of two pods that are alike in the cluster. An operator may go by a pod's name. */
function likenessTo(input: PolicyInput, first: Candidate): (next: Candidate) => boolean {
  const { run } = input;
  const { workload, replaceable } = first.pod;
  const progress = run.workloads.get(workload.uid);
  if (!progress || !isUntouched(input, first.pod) || ownerOf(workload).keepsNames || operatorOf(first.live))
    return () => false;
  const settling = settlingOf(input, progress);
  const [settles, surges] = [settling.has(first.live), expectsSurge(run, first.pod)];
  return ({ pod, live }) =>
    isUntouched(input, pod) &&
    pod.workload.uid === workload.uid &&
    pod.replaceable === replaceable &&
    (settling.size > 0 && settling.has(live)) === settles &&
    expectsSurge(run, pod) === surges;
}
