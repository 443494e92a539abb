/** A dry run of the pod that a controller would create. The cache holds only part of a template, so it is read again. */
import { z } from "zod";
import type { StepResult } from "@/lib/api/steps";
import type { Pod } from "@/lib/cluster/objects";
import type { Controller } from "@/lib/cluster/owners/owner";
import { claimsOfMember, labelsOfMember, revisionOf } from "@/lib/cluster/owners/stateful-set";
import type { TemplateAnswer } from "@/lib/cluster/server-answers";
import type { CallOptions } from "./client";
import type { Connection } from "./connection";
import type { Reply } from "./http/reply";
import { convert } from "./objects/convert";
import { pods } from "./objects/pods";
import { groupOf, RESOURCES } from "./objects/resources";
import { refusalOf } from "./refusals";

export type CreationResult = ({ outcome: "answered" } & Pick<TemplateAnswer, "admitted" | "refusal">) | StepResult;

const labels = z.record(z.string(), z.string()).optional();
const holder = z.object({
  serviceName: z.string().optional(),
  template: z.object({
    metadata: z.object({ labels, annotations: labels }).default({}),
    spec: z.looseObject({ volumes: z.array(z.looseObject({ name: z.string() })).default([]) }),
  }),
});
type Holder = z.infer<typeof holder>;

const listing = z.object({
  items: z.array(z.object({ spec: holder.optional(), data: z.object({ spec: holder }).optional() })),
});

/** Quotas are checked last, so all else has passed. The old pod still holds its share, which the simulation accounts for. */
const QUOTA = /is forbidden: ((exceeded|failed) quota|status unknown for quota)/;
const NO_RIGHT = /cannot create resource "pods"/;

/** By a list, since that is the right that the cache needs anyway. */
function templatePath(controller: Controller, next: Pod): { path: string; query: Record<string, string> } {
  const revision = controller.kind === "StatefulSet" ? revisionOf(next) : undefined;
  const isHeldBack = revision && "updateRevision" in controller && revision !== controller.updateRevision;
  const [kind, name] = isHeldBack ? ["ControllerRevision", revision] : [controller.kind, controller.name];
  const { apiVersion = "", plural = "" } = RESOURCES.find((resource) => resource.kind === kind) ?? {};
  return {
    path: `/${groupOf(apiVersion) ? "apis" : "api"}/${apiVersion}/namespaces/${encodeURIComponent(next.namespace)}/${plural}`,
    query: { fieldSelector: `metadata.name=${name}` },
  };
}

function podFrom({ template, serviceName }: Holder, controller: Controller, next: Pod, keepsName: boolean): object {
  const metadata = {
    ...template.metadata,
    name: keepsName ? next.name : undefined,
    generateName: `${controller.name}-`,
    ownerReferences: [{ ...next.owner, controller: true }],
  };
  if (controller.kind !== "StatefulSet") return { apiVersion: "v1", kind: "Pod", metadata, spec: template.spec };
  const claims = claimsOfMember(controller, next.name);
  const volumes = [
    ...controller.claimTemplates.map((name, index) => ({ name, persistentVolumeClaim: { claimName: claims[index] } })),
    ...template.spec.volumes.filter(({ name }) => !controller.claimTemplates.includes(name)),
  ];
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { ...metadata, labels: { ...metadata.labels, ...labelsOfMember(controller, next.name) } },
    spec: { ...template.spec, volumes, hostname: next.name, subdomain: serviceName },
  };
}

function resultOf(reply: Reply): CreationResult {
  if (reply.ok) {
    const pod = convert(pods, reply.body);
    return { outcome: "answered", admitted: "spec" in pod ? { labels: pod.labels, spec: pod.spec } : undefined };
  }
  const refusal = refusalOf(reply);
  const { cause, message } = refusal;
  if (cause === "namespace-terminating" || (cause === "forbidden" && QUOTA.test(message)))
    return { outcome: "answered" };
  // The name is looked up after admission.
  if (cause === "conflict" && message.includes("already exists")) return { outcome: "answered" };
  const isVerdict = cause === "admission" || cause === "rejected" || (cause === "forbidden" && !NO_RIGHT.test(message));
  return isVerdict ? { outcome: "answered", refusal: message } : { outcome: "refused", ...refusal };
}

/** `next` is the replacement as the model has it. */
export async function dryRunCreation(
  connection: Connection,
  controller: Controller,
  next: Pod,
  { onReply, ...limits }: CallOptions,
): Promise<CreationResult> {
  const read = await connection.request({ ...templatePath(controller, next), ...limits });
  if (!read.ok) return { outcome: "refused", ...refusalOf(read) };
  const [item] = listing.parse(read.body).items;
  const source = item?.spec ?? item?.data?.spec;
  if (!source) return { outcome: "gone" };

  async function create(pod: object): Promise<CreationResult> {
    const path = `/api/v1/namespaces/${encodeURIComponent(next.namespace)}/pods`;
    const reply = await connection.request({
      method: "POST",
      path,
      query: { dryRun: "All" },
      body: JSON.stringify(pod),
      ...limits,
    });
    onReply?.(reply);
    return resultOf(reply);
  }
  const keepsName = controller.kind === "StatefulSet";
  const result = await create(podFrom(source, controller, next, keepsName));
  if (!keepsName || result.outcome !== "answered" || result.refusal !== undefined || result.admitted) return result;
  // Only a pod of another name comes back as admitted. A rule about names may refuse it, which the member would not meet.
  const renamed = await create(podFrom(source, controller, next, false));
  return renamed.outcome === "answered" && renamed.admitted ? renamed : result;
}
