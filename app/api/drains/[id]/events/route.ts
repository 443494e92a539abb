import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/drains/{id}/events", ({ scope, params, lastEventId, signal }, { runEvents }) =>
  runEvents(scope, params.id, lastEventId, signal),
);
