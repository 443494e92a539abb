import { calledOffSchema, callOffRequestSchema } from "@/lib/api/runs";
import { callOffStart } from "@/lib/operations/call-off";
import { route } from "@/lib/server/api/route";

export const POST = route(
  {
    summary: "Stop the start that has this key, or name the run that it has created",
    body: callOffRequestSchema,
    reply: calledOffSchema,
  },
  ({ scope, body }) => callOffStart(scope, body.key),
);
