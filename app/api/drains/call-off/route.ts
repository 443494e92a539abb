import { calledOffSchema, callOffRequestSchema } from "@/lib/api/runs";
import { callOffStart } from "@/lib/operations/call-off";
import { OK, okSchema } from "@/lib/server/api/endpoint";
import { route } from "@/lib/server/api/route";

export const POST = route(
  {
    summary: "Stop the start that has this key, or name the run that it has created",
    body: callOffRequestSchema,
    reply: okSchema.extend(calledOffSchema.shape),
  },
  async ({ scope, body }) => ({ ...OK, ...(await callOffStart(scope, body.key)) }),
);
