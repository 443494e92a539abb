import { execEndingSchema } from "@/lib/api/gates";
import { recordExec } from "@/lib/operations/attend";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "Record how a node's maintenance command ended", body: execEndingSchema },
  ({ scope, params, body }) => recordExec(scope, params.id, params.name, body),
);
