/** Jobs are sent as plain JSON, since the generated classes would drop every field of a template that they do not know. */
import { z } from "zod";
import { SluiceError } from "@/lib/api/errors";
import type { Step, StepResult } from "@/lib/api/steps";
import { ROLE_LABEL } from "@/lib/cluster/own-jobs";
import type { Connection } from "./connection";
import { addressOf, resultOf, type Address } from "./requests";
import { StatusError } from "./status-error";

type Creation = Pick<Step & { action: "create-job" }, "node" | "from" | "job" | "run">;

/** The least time to live. Sluice removes a Job sooner, once it has read its result and nobody needs its log. */
const KEEP_SECONDS = 7 * 24 * 3600;

const strings = z.record(z.string(), z.string()).default({});
const metadata = z.object({ labels: strings, annotations: strings }).prefault({});
const cronJob = z.object({
  metadata: z.object({ namespace: z.string(), name: z.string() }),
  spec: z.object({
    suspend: z.boolean().default(false),
    jobTemplate: z.object({
      metadata,
      spec: z.object({
        activeDeadlineSeconds: z.number().optional(),
        ttlSecondsAfterFinished: z.number().default(0),
        template: z.object({ metadata, spec: z.looseObject({ containers: z.array(z.looseObject({})) }) }),
      }),
    }),
  }),
});
type JobTemplate = z.infer<typeof cronJob>["spec"]["jobTemplate"];

const pathOf = ({ plural, namespace, name }: Address): string =>
  `/apis/batch/v1/namespaces/${[namespace, plural, name].filter(Boolean).map(encodeURIComponent).join("/")}`;

async function readTemplate(connection: Connection, from: string, signal?: AbortSignal): Promise<JobTemplate> {
  const address = addressOf("cronjobs", from);
  const reply = await connection.request({ path: pathOf(address), signal });
  if (resultOf(reply, address).outcome === "gone")
    throw new SluiceError("invalid", `There is no CronJob ${from}: "kubectl get cronjobs -A" lists what there is.`);
  const spec = reply.ok && cronJob.safeParse(reply.body).data?.spec;
  if (!spec) throw new StatusError(connection, reply, `get cronjobs.batch ${from}`);
  if (spec.suspend) return spec.jobTemplate;
  throw new SluiceError(
    "invalid",
    `CronJob ${from} is not suspended, so it also runs by itself, on nodes that nobody has drained: set its spec.suspend.`,
  );
}

/** One pod, started once. The CronJob is not made its owner, since its history limits would delete the Job unread. */
function jobFrom({ metadata, spec }: JobTemplate, { node, from, job, run }: Creation): object {
  const own = { [ROLE_LABEL]: "maintenance", "sluice/run": run };
  const { template } = spec;
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: {
      ...job,
      labels: { ...metadata.labels, ...own },
      annotations: {
        ...metadata.annotations,
        "cronjob.kubernetes.io/instantiate": "manual",
        "sluice/job-from": from,
        "sluice/node": node,
      },
    },
    spec: {
      backoffLimit: 0,
      podReplacementPolicy: "Failed",
      activeDeadlineSeconds: spec.activeDeadlineSeconds,
      ttlSecondsAfterFinished: Math.max(spec.ttlSecondsAfterFinished, KEEP_SECONDS),
      template: {
        metadata: { ...template.metadata, labels: { ...template.metadata.labels, ...own } },
        spec: {
          ...template.spec,
          nodeName: node,
          // The cordon, the node's own taints, and those that it gets while it is down.
          tolerations: [{ operator: "Exists" }],
          restartPolicy: "Never",
          containers: template.spec.containers.map(({ restartPolicy: _, restartPolicyRules: __, ...rest }) => rest),
        },
      },
    },
  };
}

/** Throws a SluiceError if the CronJob is no template. Its name being taken means that an earlier request made it. */
export async function createJob(
  connection: Connection,
  creation: Creation,
  { dryRun, signal }: { dryRun?: "All"; signal?: AbortSignal },
): Promise<StepResult> {
  const body = JSON.stringify(jobFrom(await readTemplate(connection, creation.from, signal), creation));
  const address = { plural: "jobs", ...creation.job };
  const path = pathOf({ ...address, name: "" });
  const reply = await connection.request({ method: "POST", path, query: { dryRun }, body, signal });
  const exists = z.object({ reason: z.literal("AlreadyExists") }).safeParse(reply.body).success;
  return exists ? { outcome: "done" } : resultOf(reply, address);
}

/** The Job controller's Events outlive a Job that someone has deleted. */
export async function hasExisted(connection: Connection, { job }: Creation, signal: AbortSignal): Promise<boolean> {
  const reply = await connection.request({
    path: `/api/v1/namespaces/${encodeURIComponent(job.namespace)}/events`,
    query: { fieldSelector: `involvedObject.kind=Job,involvedObject.name=${job.name}` },
    signal,
  });
  const events = reply.ok && z.object({ items: z.array(z.unknown()) }).safeParse(reply.body).data?.items;
  if (!events) throw new StatusError(connection, reply, "list events");
  return events.length > 0;
}

/** With its pod, which the API's default for Jobs would leave behind. */
export async function deleteJob(
  connection: Connection,
  job: Creation["job"],
  signal: AbortSignal,
): Promise<StepResult> {
  const address = { plural: "jobs", ...job };
  const query = { propagationPolicy: "Background" };
  return resultOf(await connection.request({ method: "DELETE", path: pathOf(address), query, signal }), address);
}

/** The suspended CronJobs, as `namespace/name`. None without the right to list them. */
export async function listTemplates(connection: Connection, signal?: AbortSignal): Promise<string[]> {
  const reply = await connection.request({ path: "/apis/batch/v1/cronjobs", signal });
  if (reply.status === 403) return [];
  const items = reply.ok && z.object({ items: z.array(cronJob) }).safeParse(reply.body).data?.items;
  if (!items) throw new StatusError(connection, reply, "list cronjobs.batch");
  return items.flatMap(({ metadata, spec }) => (spec.suspend ? `${metadata.namespace}/${metadata.name}` : []));
}
