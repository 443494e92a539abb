import { z } from "zod";
import { keyOf, type Webhook } from "@/lib/cluster/objects";
import { optional, struct, text, texts } from "./fields";
import { resource, type Resource } from "./resource";
import { labelSelector, toSelector } from "./selectors";

const rule = struct({ operations: texts, apiGroups: texts, apiVersions: texts, resources: texts, scope: text });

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

/** Every way in which a rule can name each request. */
const SPELLINGS = {
  pods: ["pods", "*", "pods/*", "*/*"],
  evictions: ["pods/eviction", "*/eviction", "pods/*", "*/*"],
};

const covers = (values: string[] | null | undefined, value: string): boolean =>
  (values ?? []).some((candidate) => candidate === value || candidate === "*");

const matchesCoreCreate = ({ operations, apiGroups, apiVersions, scope }: z.infer<typeof rule>): boolean =>
  covers(operations, "CREATE") && covers(apiGroups, "") && covers(apiVersions, "v1") && scope !== "Cluster";

function toWebhook(raw: z.infer<typeof webhook>): Webhook {
  const service = raw.clientConfig?.service;
  const resources = (raw.rules ?? []).filter(matchesCoreCreate).flatMap((rule) => rule.resources ?? []);
  return {
    name: raw.name,
    service: service ? keyOf(service.namespace, service.name) : undefined,
    failsClosed: raw.failurePolicy !== "Ignore",
    intercepts: (["pods", "evictions"] as const).filter((request) =>
      SPELLINGS[request].some((spelling) => resources.includes(spelling)),
    ),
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
