import { nodeActionSchema } from "@/lib/api/runs";
import { actOnNode } from "@/lib/operations/steer";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "End, retry or skip a node's maintenance", params: { action: nodeActionSchema } },
  ({ scope, params }) => actOnNode(scope, params.id, params.name, params.action),
);
