import { cordonRequestSchema, nodeChangedSchema } from "@/lib/api/nodes";
import { cordonNode } from "@/lib/operations/cordon";
import { OK, okSchema } from "@/lib/server/api/endpoint";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "Cordon a node", body: cordonRequestSchema, reply: okSchema.extend(nodeChangedSchema.shape) },
  async ({ scope, params, body }) => ({
    ...OK,
    ...(await cordonNode(scope, params.name, body.reason, body.confirmed)),
  }),
);
