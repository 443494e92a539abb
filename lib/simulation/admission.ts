import { lacksPriorityClass } from "@/lib/cluster/admitted";
import type { Pod, Webhook } from "@/lib/cluster/objects";
import { isServing } from "@/lib/cluster/pods";
import { quotaRefusal } from "@/lib/cluster/quotas";
import type { ClusterState } from "@/lib/cluster/state";
import { backendsOf, intercepts, webhooksServedBy } from "@/lib/cluster/webhooks";
import { kubeletRejection } from "@/lib/scheduler/kubelet";
import type { Obstacle } from "./trace";
import type { Actor } from "./world";

/** What may turn a request away before it takes effect. */
export class Admission implements Actor {
  /** One that never had a Ready backend here is served in some way that cannot be seen, or nothing would work now. */
  private readonly weakened = new Set<Webhook>();

  constructor(private readonly state: ClusterState) {}

  podChanged(before: Pod | undefined, after: Pod | undefined): void {
    if (!before || !isServing(before) || (after && isServing(after))) return;
    for (const webhook of webhooksServedBy(this.state, before))
      if (webhook.failsClosed && !webhook.conditional) this.weakened.add(webhook);
  }

  webhookDown(pod: Pod, request: "pods" | "evictions"): Webhook | undefined {
    return [...this.weakened].find(
      (webhook) => intercepts(this.state, webhook, pod, request) && !backendsOf(this.state, webhook).some(isServing),
    );
  }

  obstacleToCreating(pod: Pod): Obstacle | undefined {
    const { state } = this;
    if (lacksPriorityClass(state, pod.spec))
      return { reason: "priority-class-missing", name: pod.spec.priorityClassName ?? "" };
    const webhook = this.webhookDown(pod, "pods");
    if (webhook) return { reason: "webhook-down", webhook };
    const quota = quotaRefusal(state, pod);
    if (quota) return { reason: "quota", ...quota };
    if (pod.node === undefined) return undefined;
    // Really the pod is created and fails, over and over, until the kubelet lets one in.
    const node = state.get("Node", pod.node);
    const rejection = node && kubeletRejection(state, pod, node);
    return node && !rejection ? undefined : { reason: "kubelet", node: pod.node, rejection };
  }
}
