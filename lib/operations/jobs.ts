import { SluiceError } from "@/lib/api/errors";
import type { JobTemplates } from "@/lib/api/jobs";
import { createJob, listTemplates } from "@/lib/kube/jobs";
import type { Cluster } from "@/lib/runs/cluster";
import type { Scope } from "./caller";
import { readCluster } from "./reading";
import { denial, jobRights } from "./rights";

/** Has the API server try the Job, so that what is wrong with it shows before a node is cordoned. */
export async function requireJob({ connection, state }: Cluster, from: string, node: string): Promise<void> {
  if (!connection) return;
  if (state.gaps.has("Job"))
    throw new SluiceError(
      "forbidden",
      "Sluice may not list and watch Jobs, so it would not see one end: give it that right.",
    );
  const job = { namespace: from.split("/")[0] ?? "", name: "sluice-dry-run" };
  const result = await createJob(connection, { node, from, job, run: "dry-run" }, { dryRun: "All" });
  if (result.outcome === "refused")
    throw new SluiceError("invalid", `Nothing was changed: a Job from ${from} would be refused. ${result.message}`);
}

/** The CronJobs from which the caller could start a roll. */
export async function getJobTemplates(scope: Scope, signal?: AbortSignal): Promise<JobTemplates> {
  const { connection } = await readCluster(scope);
  const all = connection ? await listTemplates(connection, signal) : [];
  const denials = await Promise.all(all.map((from) => denial(scope, jobRights(from), jobRights(from))));
  return { templates: all.filter((_, index) => denials[index] === null) };
}
