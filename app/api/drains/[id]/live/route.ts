import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/drains/{id}/live", ({ scope, params, signal }, { watchRun }) =>
  watchRun(scope, params.id, signal),
);
