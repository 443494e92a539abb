import { execBeginningSchema } from "@/lib/api/gates";
import { beginExec } from "@/lib/operations/attend";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "Ask to begin a node's maintenance command", body: execBeginningSchema },
  ({ scope, params, body }) => beginExec(scope, params.id, params.name, { ...body, holder: `client:${body.holder}` }),
);
