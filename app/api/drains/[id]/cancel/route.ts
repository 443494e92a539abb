import { route } from "@/lib/server/api/route";

export const POST = route("POST /api/drains/{id}/cancel", ({ scope, params }, { cancelRun }) =>
  cancelRun(scope, params.id),
);
