import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/drains", async ({ scope, query }, { listRuns }) => ({
  drains: await listRuns(scope, query),
}));

export const POST = route("POST /api/drains", ({ scope, body }, { startRun }) => startRun(scope, body));
