import { budgetStatus } from "@/lib/cluster/budgets";
import { where } from "@/lib/cluster/indexes";
import { nodeGroups } from "@/lib/cluster/node-groups/list";
import { nodesByName, occupiedBy } from "@/lib/cluster/nodes";
import { byKey, type Node, type Pod } from "@/lib/cluster/objects";
import { reactionTo, whyUnhealthy } from "@/lib/cluster/operators/list";
import { isActive, isDaemon, isMirror, podsOn, selecting } from "@/lib/cluster/pods";
import type { Resources } from "@/lib/cluster/pod-spec";
import { quotaRefusal } from "@/lib/cluster/quotas";
import { replacementFor } from "@/lib/cluster/replacement";
import type { ClusterState } from "@/lib/cluster/state";
import { claimsOf, volumeOf } from "@/lib/cluster/volumes";
import { podsOfWorkload, workloadController, workloadOf } from "@/lib/cluster/workloads";
import { Fit } from "@/lib/scheduler/filters";
import { surveyOf } from "@/lib/scheduler/survey";
import { groups } from "@/lib/api/group";

/** In a larger cluster nodes come and go all the time, and count only by the room that they have. */
const SMALL_CLUSTER = 100;

const nodeFacts = (node: Node | undefined): unknown[] =>
  node ? [node.uid, node.unschedulable, node.ready, node.taints, node.labels, node.allocatable] : [];

const podFacts = (pod: Pod): unknown[] => [pod.uid, pod.node, pod.phase, pod.ready, pod.trouble, pod.deletedAt];

const ownFacts = (pod: Pod): unknown[] => [
  ...podFacts(pod),
  pod.labels,
  pod.annotations,
  pod.finalizers,
  pod.spec.requests,
];

/**
 * What a preview of these nodes rests on, piece by piece, without simulating: their pods, those pods' workloads, budgets,
 * quotas and volumes, and the room for them. While it stays the same, no new preview is called for.
 */
export function* basisOf(
  state: ClusterState,
  nodes: readonly string[],
  add: (facts: unknown) => void,
): Generator<void> {
  const all = nodesByName(state);
  add([...state.gaps]);
  add(all.length <= SMALL_CLUSTER && all.map(nodeFacts));
  add(nodeGroups(state).map(({ name, models }) => [name, models.length]));
  for (const kind of ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "PriorityClass"] as const)
    add(state.all(kind).toSorted(byKey));

  const leaving: Pod[] = [];
  for (const name of nodes) {
    const pods = podsOn(state, name).toSorted(byKey);
    add([nodeFacts(state.get("Node", name)), state.get("Node", name)?.annotations, pods.map(ownFacts)]);
    leaving.push(...pods.filter((pod) => isActive(pod) && !isDaemon(pod) && !isMirror(pod)));
    yield;
  }
  const demand = occupiedBy(leaving);
  for (const pods of groups(leaving, (pod) => workloadOf(state, pod).uid)) {
    const workload = workloadOf(state, pods[0]);
    const budgets = pods.flatMap((pod) => selecting(state, "PodDisruptionBudget", pod)).sort(byKey);
    const claims = pods.flatMap((pod) => claimsOf(state, pod));
    const next = replacementFor(state, pods[0]);
    add([
      workloadController(state, workload),
      state.get("Namespace", workload.namespace),
      pods.map((pod) => [reactionTo(state, pod)?.says, whyUnhealthy(state, pod)]),
      podsOfWorkload(state, workload).toSorted(byKey).map(podFacts),
      [...new Set(budgets)].map(({ resourceVersion, status, ...budget }) => [
        budget,
        budgetStatus(state, { ...budget, resourceVersion, status }),
      ]),
      selecting(state, "Service", pods[0])
        .map(({ key }) => key)
        .sort(),
      claims.map((claim) => [claim, volumeOf(state, claim)]),
      state.find("ResourceQuota", where.namespace(workload.namespace)).toSorted(byKey),
      next && [quotaRefusal(state, next)?.resource, placesFor(state, next, new Set(nodes), demand)],
    ]);
    yield;
  }
}

/** How many such pods the other nodes have room for. It stops at so many that all that leaves could not take them all. */
function placesFor(state: ClusterState, pod: Pod, away: ReadonlySet<string>, demand: Resources): number {
  const asked = Object.entries<number>({ ...pod.spec.requests, pods: 1 }).filter(([, amount]) => amount > 0);
  const ample = Math.ceil(Math.max(...asked.map(([name, amount]) => (demand[name] ?? 0) / amount)));
  const [survey, fit] = [surveyOf(state), new Fit(state, pod)];
  let places = 0;
  for (const name of survey.layout().names) {
    const site = away.has(name) ? undefined : survey.site(name);
    if (!site || fit.firstRejection(site)) continue;
    const used = occupiedBy(site.residents);
    const free = (resource: string): number => (site.node.allocatable[resource] ?? 0) - (used[resource] ?? 0);
    places += Math.floor(Math.min(...asked.map(([resource, amount]) => free(resource) / amount)));
    if (places >= ample) return ample;
  }
  return places;
}
