/**
 * github.com/kubernetes-sigs/lws at 060ab4d: handleRestartPolicy in pkg/controllers/pod_controller.go. A leader and its
 * workers serve as one, and by default the loss of any of them restarts all.
 */
import { keyOf, type Pod } from "../objects";
import { isServing, livePod, podsMatching } from "../pods";
import { selectorOf } from "../selector";
import type { ClusterState } from "../state";
import { peersOf } from "./members";
import type { LeaderWorkerSet } from "./objects";
import type { Operator } from "./operator";

const [SET, GROUP, WORKER] = [
  "leaderworkerset.sigs.k8s.io/name",
  "leaderworkerset.sigs.k8s.io/group-index",
  "leaderworkerset.sigs.k8s.io/worker-index",
];

const membersOf = (state: ClusterState, pod: Pod, { name }: LeaderWorkerSet): readonly Pod[] =>
  podsMatching(state, pod.namespace, selectorOf({ [SET]: name, [GROUP]: pod.labels[GROUP] ?? "" }));

/** Whether all the pods of another group than this pod's meet a test. */
const anotherGroup = (state: ClusterState, pod: Pod, set: LeaderWorkerSet, test: (pod: Pod) => boolean): boolean =>
  peersOf(state, pod, { [SET]: set.name, [WORKER]: "0" })
    .filter(({ labels }) => labels[GROUP] !== pod.labels[GROUP])
    .some((leader) => membersOf(state, leader, set).filter(test).length >= set.size);

export const leaderWorkerSet: Operator<LeaderWorkerSet> = {
  name: "LeaderWorkerSet",
  reads: ["LeaderWorkerSet"],
  manages: ({ labels }) => labels[SET] !== undefined && labels[WORKER] !== undefined,
  objectOf: (state, { namespace, labels }) => state.get("LeaderWorkerSet", keyOf(namespace, labels[SET] ?? "")),
  // The leader owns its workers' StatefulSet, so they go with it under any policy.
  restartsWith: (state, pod, set) =>
    set.restartsGroup || pod.labels[WORKER] === "0" ? membersOf(state, pod, set) : [],
  unhealthy: (state, pod, set) =>
    set.groups > 1 && membersOf(state, pod, set).every(isServing) && !anotherGroup(state, pod, set, isServing)
      ? `No other group of LeaderWorkerSet ${set.name} is Ready`
      : undefined,
  spares: (state, pod, set, { forGood, after }) =>
    !forGood && anotherGroup(state, pod, set, (member) => isServing(member) && livePod(after, member)?.ready === true)
      ? "Its group restarts as one, and another group of its LeaderWorkerSet serves throughout."
      : undefined,
};
