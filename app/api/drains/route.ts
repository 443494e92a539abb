import { z } from "zod";
import { drainRequestSchema, runSummarySchema, startedSchema } from "@/lib/api/runs";
import { listRuns } from "@/lib/operations/history";
import { startRun } from "@/lib/operations/start-run";
import { route } from "@/lib/server/api/route";

export const GET = route(
  {
    summary: "List runs, newest first",
    query: {
      search: z.string().optional(),
      by: z.string().optional(),
      node: z.string().optional(),
      active: z.stringbool().optional(),
      limit: z.coerce.number().int().positive().optional(),
    },
    reply: z.object({ drains: z.array(runSummarySchema) }),
  },
  async ({ scope, query }) => ({ drains: await listRuns(scope, query) }),
);

export const POST = route(
  {
    summary: "Start a drain or a roll",
    previews: true,
    body: drainRequestSchema,
    status: 201,
    reply: startedSchema,
  },
  ({ scope, body }) => startRun(scope, body),
);
