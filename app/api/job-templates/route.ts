import { jobTemplatesSchema } from "@/lib/api/jobs";
import { getJobTemplates } from "@/lib/operations/jobs";
import { route } from "@/lib/server/api/route";

export const GET = route(
  { summary: "The CronJobs that the caller may use as a roll's maintenance", reply: jobTemplatesSchema },
  ({ scope, signal }) => getJobTemplates(scope, signal),
);
