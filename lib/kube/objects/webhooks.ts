import { z } from "zod";
import { keyOf, type AdmittedRequest, type Webhook } from "@/lib/cluster/objects";
import { optional, struct, text, texts } from "./fields";
import { resource, type Resource } from "./resource";
import { labelSelector, toSelector } from "./selectors";

export const rule = struct({ operations: texts, apiGroups: texts, apiVersions: texts, resources: texts, scope: text });

const webhook = z.object({
  name: text,
  ...optional({
    clientConfig: struct({ service: z.object({ namespace: text, name: text }) }),
    failurePolicy: text,
    rules: z.array(rule),
    namespaceSelector: labelSelector,
    objectSelector: labelSelector,
    matchConditions: z.array(z.object({ name: text })),
  }),
});

const ANY = ["*", "*/*"];

/** Every way in which a rule can name each request, and the scope that leaves it out. */
const REQUESTS: Record<AdmittedRequest, { operation: string; spellings: string[]; otherScope: string }> = {
  pods: { operation: "CREATE", spellings: ["pods", "pods/*", ...ANY], otherScope: "Cluster" },
  evictions: {
    operation: "CREATE",
    spellings: ["pods/eviction", "*/eviction", "pods/*", "*/*"],
    otherScope: "Cluster",
  },
  deletions: { operation: "DELETE", spellings: ["pods", "pods/*", ...ANY], otherScope: "Cluster" },
  nodes: { operation: "UPDATE", spellings: ["nodes", "nodes/*", ...ANY], otherScope: "Namespaced" },
};

const covers = (values: string[] | null | undefined, value: string): boolean =>
  (values ?? []).some((candidate) => candidate === value || candidate === "*");

export const requestsMatching = (rules: z.infer<typeof rule>[] | null | undefined): AdmittedRequest[] =>
  (Object.keys(REQUESTS) as AdmittedRequest[]).filter((request) => {
    const { operation, spellings, otherScope } = REQUESTS[request];
    return rules?.some(
      ({ operations, apiGroups, apiVersions, resources, scope }) =>
        covers(operations, operation) &&
        covers(apiGroups, "") &&
        covers(apiVersions, "v1") &&
        scope !== otherScope &&
        resources?.some((resource) => spellings.includes(resource)),
    );
  });

function toWebhook(raw: z.infer<typeof webhook>): Webhook {
  const service = raw.clientConfig?.service;
  return {
    name: raw.name,
    service: service ? keyOf(service.namespace, service.name) : undefined,
    failsClosed: raw.failurePolicy !== "Ignore",
    intercepts: requestsMatching(raw.rules),
    namespaceSelector: toSelector(raw.namespaceSelector) ?? [],
    objectSelector: toSelector(raw.objectSelector) ?? [],
    conditional: Boolean(raw.matchConditions?.length),
  };
}

const configurations = (kind: "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration"): Resource =>
  resource({
    kind,
    apiVersion: "admissionregistration.k8s.io/v1",
    plural: `${kind.toLowerCase()}s`,
    scope: "cluster",
    shape: optional({ webhooks: z.array(webhook) }),
    model: ({ webhooks }) => ({ webhooks: (webhooks ?? []).map(toWebhook) }),
  });

export const validatingWebhooks = configurations("ValidatingWebhookConfiguration");
export const mutatingWebhooks = configurations("MutatingWebhookConfiguration");
