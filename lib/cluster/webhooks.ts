import { namespaceLabels } from "./namespaces";
import { byKey, type AdmittedRequest, type Node, type Pod, type Webhook } from "./objects";
import { isFinished, podsMatching } from "./pods";
import { matches } from "./selector";
import type { ClusterState } from "./state";

export function webhooksServedBy(state: ClusterState, pod: Pod): Webhook[] {
  const serves = ({ service: key }: Webhook): boolean => {
    const service = key === undefined ? undefined : state.get("Service", key);
    return service?.namespace === pod.namespace && matches(service.selector, pod.labels);
  };
  return [...state.all("MutatingWebhookConfiguration"), ...state.all("ValidatingWebhookConfiguration")]
    .filter(({ webhooks }) => webhooks.some(serves))
    .sort(byKey)
    .flatMap(({ webhooks }) => webhooks.filter(serves));
}

/** The unfinished pods behind a webhook's Service, Ready or not. */
export function backendsOf(state: ClusterState, webhook: Webhook): Pod[] {
  const service = webhook.service === undefined ? undefined : state.get("Service", webhook.service);
  return service ? podsMatching(state, service.namespace, service.selector).filter((pod) => !isFinished(pod)) : [];
}

export type PodRequest = Exclude<AdmittedRequest, "nodes">;

/** Whether the webhook is called when this pod is created, evicted or deleted, match conditions aside. */
export const intercepts = (state: ClusterState, webhook: Webhook, pod: Pod, request: PodRequest): boolean =>
  webhook.intercepts.includes(request) &&
  matches(webhook.namespaceSelector, namespaceLabels(state, pod.namespace)) &&
  // The object of an eviction is the Eviction, which carries none of the pod's labels.
  matches(webhook.objectSelector, request === "evictions" ? {} : pod.labels);

export const interceptsNode = (webhook: Webhook, node: Node): boolean =>
  webhook.intercepts.includes("nodes") && matches(webhook.objectSelector, node.labels);

export const allWebhooks = (state: ClusterState): Webhook[] =>
  [...state.all("MutatingWebhookConfiguration"), ...state.all("ValidatingWebhookConfiguration")].flatMap(
    ({ webhooks }) => webhooks,
  );
