import { nodeActionRequestSchema } from "@/lib/api/gates";
import { nodeActionSchema } from "@/lib/api/runs";
import { actOnNode } from "@/lib/operations/steer";
import { route } from "@/lib/server/api/route";

export const POST = route(
  {
    summary: "End or fail a node's maintenance, retry or skip the node, or waive its gates",
    params: { action: nodeActionSchema },
    body: nodeActionRequestSchema,
  },
  ({ scope, params, body }) => actOnNode(scope, params.id, params.name, params.action, body),
);
