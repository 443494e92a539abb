import { route } from "@/lib/server/api/route";

export const POST = route("POST /api/drains/{id}/pause", ({ scope, params }, { pauseRun }) =>
  pauseRun(scope, params.id),
);
