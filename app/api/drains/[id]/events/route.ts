import { runEventSchema } from "@/lib/api/runs";
import { runEvents } from "@/lib/operations/history";
import { route } from "@/lib/server/api/route";

export const GET = route(
  { summary: "A run's events, from the start or after Last-Event-ID, until it ends", events: runEventSchema },
  ({ scope, params, lastEventId, signal }) => runEvents(scope, params.id, lastEventId, signal),
);
