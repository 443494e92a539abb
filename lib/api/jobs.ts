import { z } from "zod";
import { shellLine } from "./command";

export const nodeJobSchema = z.object({
  namespace: z.string(),
  name: z.string(),
  status: z
    .enum(["pending", "running", "stopped", "succeeded", "rebooted", "failed", "lost"])
    .describe(
      "`stopped`: it was ended from outside, perhaps by a shutdown. `rebooted`: it died with its node. `lost`: it is gone, and its result unknown.",
    ),
  cause: z.string().optional().describe("Why it has not started, or how it ended."),
  removed: z.boolean().optional().describe("Sluice has cleaned it up, its log too."),
});
export type NodeJob = z.infer<typeof nodeJobSchema>;

export const jobTemplatesSchema = z.object({
  templates: z.array(z.string()).describe("Suspended CronJobs that the caller may give as `jobFrom`."),
});
export type JobTemplates = z.infer<typeof jobTemplatesSchema>;

const STATUS: Record<NodeJob["status"], string> = {
  pending: "has not started yet",
  running: "is running",
  stopped: "was stopped",
  succeeded: "has succeeded",
  rebooted: "ended with the node's reboot",
  failed: "failed",
  lost: "is gone, and its result is unknown",
};

export const describeJob = ({ namespace, name, status, cause }: NodeJob): string =>
  `Job ${namespace}/${name} ${STATUS[status]}${cause ? ` (${cause})` : ""}.`;

/** How to look into it, while it exists. */
export function jobCommand({ namespace, name, status, removed }: NodeJob): string | undefined {
  if (removed || status === "lost") return undefined;
  const job = ["--namespace", namespace, `job/${name}`];
  return status === "pending"
    ? shellLine("kubectl", "describe", ...job)
    : shellLine("kubectl", "logs", ...job, "--all-containers");
}

export const mayStillRun = (job: NodeJob | undefined): boolean =>
  job?.status === "pending" || job?.status === "running";

export const hasDoneItsWork = ({ status }: NodeJob): boolean => status === "succeeded" || status === "rebooted";
