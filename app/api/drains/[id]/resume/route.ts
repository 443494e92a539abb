import { route } from "@/lib/server/api/route";

export const POST = route("POST /api/drains/{id}/resume", ({ scope, params, body }, { resumeRun }) =>
  resumeRun(scope, params.id, body.accept),
);
