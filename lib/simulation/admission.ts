import { lacksPriorityClass } from "@/lib/cluster/admitted";
import { creationRefusal } from "@/lib/cluster/creation";
import type { Node, Pod, Webhook } from "@/lib/cluster/objects";
import { isServing } from "@/lib/cluster/pods";
import { quotaRefusal } from "@/lib/cluster/quotas";
import type { ClusterState } from "@/lib/cluster/state";
import { backendsOf, intercepts, interceptsNode, webhooksServedBy, type PodRequest } from "@/lib/cluster/webhooks";
import { kubeletRejection } from "@/lib/scheduler/kubelet";
import type { WhyNotCreated } from "./trace";

const noEndpoints = ({ name }: Webhook): string => `failed calling webhook "${name}": no endpoints available`;

/** What may turn a request away before it takes effect. */
export class Admission {
  /** One that never had a Ready backend here is served in some way that cannot be seen, or nothing would work now. */
  private readonly weakened = new Set<Webhook>();

  constructor(private readonly state: ClusterState) {}

  podChanged(before: Pod | undefined, after: Pod | undefined): void {
    if (!before || !isServing(before) || (after && isServing(after))) return;
    for (const webhook of webhooksServedBy(this.state, before))
      if (webhook.failsClosed && !webhook.conditional) this.weakened.add(webhook);
  }

  webhookDown(pod: Pod, request: PodRequest): Webhook | undefined {
    return [...this.weakened].find((webhook) => intercepts(this.state, webhook, pod, request) && this.isDown(webhook));
  }

  /** A node that cannot be changed cannot be uncordoned. */
  webhookDownFor(node: Node): Webhook | undefined {
    return [...this.weakened].find((webhook) => interceptsNode(webhook, node) && this.isDown(webhook));
  }

  refusalToDelete(pod: Pod): string | undefined {
    const webhook = this.webhookDown(pod, "deletions");
    return this.state.answers?.deletions.get(pod.uid)?.message ?? (webhook && noEndpoints(webhook));
  }

  whyNotCreated(pod: Pod): WhyNotCreated | undefined {
    const { state } = this;
    if (lacksPriorityClass(state, pod.spec))
      return { reason: "priority-class-missing", name: pod.spec.priorityClassName ?? "" };
    const webhook = this.webhookDown(pod, "pods");
    if (webhook) return { reason: "webhook-down", webhook };
    const refusal = creationRefusal(state, pod);
    if (refusal) return { reason: "admission", ...refusal };
    const quota = quotaRefusal(state, pod);
    if (quota) return { reason: "quota", ...quota };
    if (pod.node === undefined) return undefined;
    // Really the pod is created and fails, over and over, until the kubelet lets one in.
    const node = state.get("Node", pod.node);
    const rejection = node && kubeletRejection(state, pod, node);
    return node && !rejection ? undefined : { reason: "kubelet", node: pod.node, rejection };
  }

  private isDown(webhook: Webhook): boolean {
    return !backendsOf(this.state, webhook).some(isServing);
  }
}

function watching(state: ClusterState): Admission {
  const admission = new Admission(state);
  state.subscribe(({ before, after }) => {
    if (before?.kind === "Pod") admission.podChanged(before, after?.kind === "Pod" ? after : undefined);
  });
  return admission;
}

/** The admission of a simulated cluster. It knows of the backends that have stopped since it was first asked for. */
export const admissionOf = (state: ClusterState): Admission => state.companion(watching);
