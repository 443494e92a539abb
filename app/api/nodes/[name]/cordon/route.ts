import { cordonRequestSchema, nodeChangedSchema } from "@/lib/api/nodes";
import { cordonNode } from "@/lib/operations/cordon";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "Cordon a node", body: cordonRequestSchema, reply: nodeChangedSchema },
  ({ scope, params, body }) => cordonNode(scope, params.name, body.reason, body.confirmed),
);
