/** Whether a pod that gets a node can start there. The scheduler checks none of this. */
import type { WorkloadRef } from "@/lib/api/common";
import { where } from "./indexes";
import { addedBy } from "./new-nodes";
import { keyOf, type Node, type Pod } from "./objects";
import type { Reference } from "./pod-spec";
import { isActive, isDaemon, isMirror, podsOn, wasRejected } from "./pods";
import type { ClusterState } from "./state";
import { subset } from "./subsets";
import { claimsOf, holdersOf, volumeOf } from "./volumes";
import { podsOfWorkload, workloadOf } from "./workloads";

export type WhyNotStarted =
  | { reason: "missing-reference"; missing: Reference }
  | { reason: "image-absent"; image: string }
  | { reason: "driver-absent"; driver: string }
  | { reason: "other-platform"; platform: string }
  | { reason: "kubelet-rejects"; pods: number; stopReason: string }
  | { reason: "kubelet-stuck"; pods: number };

export const PLATFORM_LABELS = ["kubernetes.io/os", "kubernetes.io/arch"];

/** A kubelet repeats an event that still holds at least this often. */
const REPEATED_MS = 15 * 60_000;
const STUCK_MS = 5 * 60_000;
const RECENT_MS = 6 * 3600_000;

/** A snapshot shows the cluster as it was when it was taken. */
export const timeOfState = ({ snapshot }: ClusterState, now: number): number => snapshot?.takenAt ?? now;

/** `state` is the cluster before the drain, which has the pods that show what the workload needs. */
export function whyNotStarted(
  state: ClusterState,
  pod: Pod,
  workload: WorkloadRef,
  node: Node,
  now: number,
): WhyNotStarted | undefined {
  const missing = missingReference(state, pod, now);
  if (missing) return { reason: "missing-reference", missing };
  const image = pod.spec.localImages.find((image) => !hasImage(state, node, image));
  if (image) return { reason: "image-absent", image };
  const registered = pod.spec.claims.length > 0 ? state.get("CSINode", node.name)?.drivers : undefined;
  const driver = registered && driversOf(state, pod).find((driver) => !registered.includes(driver));
  if (driver) return { reason: "driver-absent", driver };
  const platform = PLATFORM_LABELS.find((label) => !isKnownToRunOn(state, pod, workload, label, node.labels[label]));
  if (platform) return { reason: "other-platform", platform: node.labels[platform] ?? "" };
  return kubeletTrouble(state, node, now);
}

/** The server's word, else that of a kubelet which still fails to remount it. */
export function missingReference(state: ClusterState, { namespace, spec }: Pod, now: number): Reference | undefined {
  if (spec.references.length === 0) return undefined;
  const failures = state.find("MountFailure", where.namespace(namespace)).filter(({ pod: name, at }) => {
    const pod = state.get("Pod", keyOf(namespace, name));
    return pod && isActive(pod) && at > timeOfState(state, now) - REPEATED_MS && at >= (pod.readyAt ?? 0);
  });
  return spec.references.find((reference) => {
    const exists = state.answers?.references.get(keyOf(namespace, reference));
    return exists === undefined ? failures.some(({ missing }) => missing === reference) : !exists;
  });
}

/** A node lists only its 50 largest images, so one that runs there counts too. */
const hasImage = (state: ClusterState, node: Node, image: string): boolean =>
  (addedBy(node) === undefined && node.images.includes(image)) ||
  podsOn(state, node.name).some(({ phase, spec }) => phase === "Running" && spec.localImages.includes(image));

/** Those of its volumes that the nodes where they are in use have registered. In-tree plugins register none. */
export const driversOf = (state: ClusterState, pod: Pod): string[] =>
  claimsOf(state, pod).flatMap((claim) => {
    const driver = volumeOf(state, claim)?.csi?.driver ?? "";
    return holdersOf(state, claim).some(({ node = "" }) => state.get("CSINode", node)?.drivers.includes(driver))
      ? driver
      : [];
  });

/** A replica has run on such a node, or the pod names the platform. An image says nothing until it is pulled. */
export function isKnownToRunOn(
  state: ClusterState,
  pod: Pod,
  workload: WorkloadRef,
  label: string,
  value: string | undefined,
): boolean {
  const { nodeSelector, nodeAffinity, tolerations } = pod.spec;
  if (value === undefined || nodeSelector[label] === value) return true;
  const terms = [...(nodeAffinity.required ?? []), ...nodeAffinity.preferred.map(({ term }) => term)];
  const isNamed =
    terms.some(({ labels }) =>
      labels.some((one) => one.key === label && one.operator === "In" && one.values.includes(value)),
    ) || tolerations.some((one) => one.key === label && one.value === value);
  let isOnlyElsewhere = false;
  for (const { ready, node = "" } of isNamed ? [] : podsOfWorkload(state, workload)) {
    const own = ready ? state.get("Node", node)?.labels[label] : undefined;
    if (own === value) return true;
    isOnlyElsewhere ||= own !== undefined;
  }
  return !isOnlyElsewhere;
}

const isNotStarted = (pod: Pod): boolean => pod.creating === true || wasRejected(pod);

/** What a node's own pods show of a kubelet that is Ready. A pod that has started there since clears it. */
export function kubeletTrouble(state: ClusterState, { name }: Node, now: number): WhyNotStarted | undefined {
  if (subset(podsOn(state, name), isNotStarted).length < 2) return undefined;
  const pods = podsOn(state, name).filter((pod) => !isDaemon(pod) && !isMirror(pod));
  const arrival = (pod: Pod): number => pod.startedAt ?? pod.scheduledAt ?? pod.createdAt;
  const lastStart = Math.max(
    0,
    ...pods.filter(({ phase }) => phase === "Running" || phase === "Succeeded").map(arrival),
  );
  const since = pods.filter((pod) => arrival(pod) > lastStart);
  const age = (pod: Pod): number => timeOfState(state, now) - arrival(pod);
  const rejected = since.filter((pod) => wasRejected(pod) && age(pod) < RECENT_MS);
  if (rejected.length > 1)
    return { reason: "kubelet-rejects", pods: rejected.length, stopReason: rejected[0]?.stopReason ?? "" };
  // One workload's pods, or those that wait for a volume, may be stuck for a reason of their own.
  const stuck = since.filter(
    (pod) => pod.creating && age(pod) > STUCK_MS && pod.spec.claims.length === 0 && !missingReference(state, pod, now),
  );
  const workloads = new Set(stuck.map((pod) => workloadOf(state, pod).uid));
  return workloads.size > 1 ? { reason: "kubelet-stuck", pods: stuck.length } : undefined;
}
