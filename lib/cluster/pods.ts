import { ANNOTATIONS } from "./annotations";
import { mayMatch, maySelect, where } from "./indexes";
import { memo } from "./memo";
import type { Budget, ObjectOf, Pod, Service } from "./objects";
import { ownerOf } from "./owners/list";
import { matches, type Labels, type Selector } from "./selector";
import type { ClusterState } from "./state";
import { subset } from "./subsets";
import { NONE } from "./table";

/** A changed copy. Naming each field gives all pods one hidden class, where V8 would make a new one for each spread. */
export function podWith(pod: Pod, changes: Partial<Pod> = {}): Pod {
  const copy = {
    kind: pod.kind,
    key: pod.key,
    uid: pod.uid,
    namespace: pod.namespace,
    name: pod.name,
    labels: pod.labels,
    annotations: pod.annotations,
    createdAt: pod.createdAt,
    deletedAt: pod.deletedAt,
    owner: pod.owner,
    spec: pod.spec,
    node: pod.node,
    nominatedNode: pod.nominatedNode,
    edited: pod.edited,
    phase: pod.phase,
    ready: pod.ready,
    scheduledAt: pod.scheduledAt,
    readyAt: pod.readyAt,
    startedAt: pod.startedAt,
    restarts: pod.restarts,
    unschedulable: pod.unschedulable,
    creating: pod.creating,
    trouble: pod.trouble,
    stopReason: pod.stopReason,
    exitCode: pod.exitCode,
    lastExit: pod.lastExit,
    occupies: pod.occupies,
    finalizers: pod.finalizers,
  } satisfies Record<keyof Pod, unknown>;
  return Object.assign(copy, changes);
}

export const isFinished = (pod: Pod): boolean => pod.phase === "Succeeded" || pod.phase === "Failed";

export const isTerminating = (pod: Pod): boolean => pod.deletedAt !== undefined;

/** Neither finished nor on its way out: what a controller counts as a replica. */
export const isActive = (pod: Pod): boolean => !isFinished(pod) && !isTerminating(pod);

/** A terminating pod leaves its Services at once, whatever its Ready condition says. */
export const isServing = (pod: Pod): boolean => pod.ready && isActive(pod);

/** Its kubelet did not admit it. */
export const wasRejected = ({ phase, stopReason = "" }: Pod): boolean =>
  phase === "Failed" &&
  /^(UnexpectedAdmissionError|OutOf.+|TopologyAffinityError|SMTAlignmentError|SysctlForbidden|AppArmor)$/.test(
    stopReason,
  );

export const isMirror = (pod: Pod): boolean => ANNOTATIONS.mirror in pod.annotations;

export const isDaemon = (pod: Pod): boolean => ownerOf(pod.owner).staysOnNode === true;

/** Whether a pod keeps its node from being confirmed empty. `staying` are the UIDs that the run knows of and leaves. */
export const isLeftover = (pod: Pod, staying: readonly string[]): boolean =>
  !isFinished(pod) && !isDaemon(pod) && !isMirror(pod) && !staying.includes(pod.uid);

/** Finished pods included. */
export const podsOn = (state: ClusterState, node: string): readonly Pod[] => state.find("Pod", where.node(node));

/** The pod with this very identity, never a namesake. */
export function livePod(state: ClusterState, { key, uid }: { key: string; uid: string }): Pod | undefined {
  const pod = state.get("Pod", key);
  return pod?.uid === uid ? pod : undefined;
}

const matching = memo((selector: Selector) => {
  // Replicas follow each other, and share their labels.
  let [labels, isMatch]: [Labels | undefined, boolean] = [undefined, false];
  return (pod: Pod): boolean =>
    pod.labels === labels ? isMatch : (isMatch = matches(selector, (labels = pod.labels)));
});

export function podsMatching(state: ClusterState, namespace: string, selector: Selector | undefined): readonly Pod[] {
  if (!selector) return NONE;
  let found: readonly Pod[] = NONE;
  for (const name of mayMatch(namespace, selector)) {
    const pods = subset(state.find("Pod", name), matching(selector));
    found = found.length === 0 ? pods : found.concat(pods);
  }
  return found;
}

/** The budgets or Services that select a pod. */
export function selecting<K extends "PodDisruptionBudget" | "Service">(
  state: ClusterState,
  kind: K,
  pod: Pick<Pod, "namespace" | "labels">,
): ObjectOf<K>[] {
  const found: ObjectOf<K>[] = [];
  const selects = ({ selector }: Budget | Service): boolean => matches(selector, pod.labels);
  for (const name of maySelect(pod.namespace, pod.labels))
    for (const object of state.find(kind, name)) if (selects(object)) found.push(object);
  return found;
}
