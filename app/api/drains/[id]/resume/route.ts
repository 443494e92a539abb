import { resumeRequestSchema } from "@/lib/api/runs";
import { resumeRun } from "@/lib/operations/steer";
import { route } from "@/lib/server/api/route";

export const POST = route({ summary: "Go on with a run", body: resumeRequestSchema }, ({ scope, params, body }) =>
  resumeRun(scope, params.id, body.accept),
);
