import { execResultSchema } from "@/lib/api/gates";
import { recordExec } from "@/lib/operations/steer";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "Record how a node's maintenance command ended", body: execResultSchema },
  ({ scope, params, body }) => recordExec(scope, params.id, params.name, body),
);
