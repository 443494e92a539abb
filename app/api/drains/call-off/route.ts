import { callOffRequestSchema } from "@/lib/api/runs";
import { callOffStart } from "@/lib/operations/call-off";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "Stop the start that has this key, unless its run exists already", body: callOffRequestSchema },
  ({ scope, body }) => callOffStart(scope, body.key),
);
