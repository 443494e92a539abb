import { cancelRequestSchema } from "@/lib/api/gates";
import { cancelRun } from "@/lib/operations/steer";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "End a run and uncordon the nodes that it cordoned", body: cancelRequestSchema },
  ({ scope, params, body }) => cancelRun(scope, params.id, body),
);
