/** The cluster's own account of why a pod is not where the run expects it. */
import { listed, type WorkloadRef } from "@/lib/api/common";
import { creationRefusal } from "@/lib/cluster/creation";
import { where } from "@/lib/cluster/indexes";
import type { Pod } from "@/lib/cluster/objects";
import { isServing } from "@/lib/cluster/pods";
import { podOf } from "@/lib/cluster/replacement";
import type { ClusterState } from "@/lib/cluster/state";
import { sharersOf } from "@/lib/cluster/volumes";
import { allWebhooks, intercepts } from "@/lib/cluster/webhooks";
import { podsOfWorkload, workloadController } from "@/lib/cluster/workloads";

/** The latest Warning event about an object. */
export function warningAbout(state: ClusterState, { uid }: { uid: string }): string | undefined {
  const warning = state.get("Warning", uid);
  return warning && `${warning.reason}: ${warning.message}`;
}

/** The controller's condition, else its event, else the rule of the namespace that its pod would break. */
export function whyNotCreated(state: ClusterState, workload: WorkloadRef, name: string): string | undefined {
  const revisions = state.find("ReplicaSet", where.owner(workload.uid)).filter(({ replicas }) => replicas > 0);
  const controllers = revisions.length > 0 ? revisions : [workloadController(state, workload) ?? []].flat();
  const [model] = podsOfWorkload(state, workload);
  return [
    ...controllers.map((controller) => ("creationFailure" in controller ? controller.creationFailure : undefined)),
    warningAbout(state, workload),
    ...controllers.map((controller) => creationRefusal(state, podOf(state, controller, name, model))?.message),
  ].find(Boolean);
}

/** Set where a pod that serves on another node keeps this one's single-node volume attached there. */
export function whyNotAttached(state: ClusterState, pod: Pod): string | undefined {
  const use = sharersOf(state, pod).find(({ holder }) => holder.node !== pod.node && isServing(holder));
  return (
    use &&
    `claim ${use.claim.name} attaches to one node at a time, and ${use.holder.name} uses it on ${use.holder.node}`
  );
}

/** A kubelet ends a pod with a delete, and tells only its own log when that is refused. */
export function whyNotDeleted(state: ClusterState, pod: Pod): string | undefined {
  const names = allWebhooks(state).flatMap((webhook) =>
    intercepts(state, webhook, pod, "deletions") ? webhook.name : [],
  );
  const suspects = names.length > 0 ? `Webhook ${listed(names)} has to admit its kubelet's delete` : undefined;
  return warningAbout(state, pod) ?? suspects;
}

/** The ConfigMap or Secret that the pod's kubelet has failed to find. */
export const missingMount = (state: ClusterState, { namespace, name, createdAt }: Pod): string | undefined =>
  state
    .find("MountFailure", where.namespace(namespace))
    .find(({ pod, at, missing }) => missing && pod === name && at >= createdAt)?.missing;
