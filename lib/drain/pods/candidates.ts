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

export interface Subject {
  pod: PodProgress;
  live: Pod;
}

export interface Candidate extends Subject {
  /** The replica that the policy judges in its stead, on any node. Each has its own attempts, and nothing else of its own. */
  model: Subject;
}

/** The pods that the draining nodes have yet to lose, in the run's order. */
export const candidatesOf = (input: PolicyInput): Candidate[] => gathered(input, undefined);

const gathered = perDecision((input): Candidate[] => {
  const { state, run } = input;
  const found: Candidate[] = [];
  const models = new Map<Pod["owner"], Subject>();
  let [name, isDraining] = ["", false];
  for (const pod of run.open) {
    if (pod.node !== name) {
      const node = run.nodes.get((name = pod.node));
      isDraining = node?.phase === "draining" && !awaitsTaint(run, node);
    }
    const live = isDraining && isAwaited(pod) && livePod(state, pod);
    if (!live) continue;
    const isShared = isUntouched(input, pod);
    const last = isShared ? models.get(live.owner) : undefined;
    const model = last && areAlike(last.live, live) && likenessTo(input, last)(pod, live) ? last : { pod, live };
    if (isShared && model !== last) models.set(live.owner, model);
    found.push({ pod, live, model });
  }
  return found;
});

const isUntouched = ({ run }: PolicyInput, pod: PodProgress): boolean =>
  !isTaken(pod) && !pod.wayOut && !pod.surge && !pod.work && pod.key !== run.plan.ownPod;

/** What else the run knows of two pods that are alike in the cluster. An operator may go by a pod's name. */
const likenessTo = perDecision((input, model: Subject): ((pod: PodProgress, live: Pod) => boolean) => {
  const { run } = input;
  const { workload, replaceable } = model.pod;
  const progress = run.workloads.get(workload.uid);
  if (!progress || ownerOf(workload).keepsNames || operatorOf(model.live)) return () => false;
  const settling = settlingOf(input, progress);
  const [settles, surges] = [settling.has(model.live), expectsSurge(run, model.pod)];
  return (pod, live) =>
    pod.workload.uid === workload.uid &&
    pod.replaceable === replaceable &&
    (settling.size > 0 && settling.has(live)) === settles &&
    expectsSurge(run, pod) === surges;
});
