import { nodeEventsSchema } from "@/lib/api/nodes";
import { getNodeEvents } from "@/lib/operations/node-events";
import { route } from "@/lib/server/api/route";

export const GET = route(
  { summary: "A node's recent Kubernetes events", reply: nodeEventsSchema },
  ({ scope, params, signal }) => getNodeEvents(scope, params.name, signal),
);
