import { nodeChangedSchema, uncordonRequestSchema } from "@/lib/api/nodes";
import { uncordonNode } from "@/lib/operations/uncordon";
import { OK, okSchema } from "@/lib/server/api/endpoint";
import { route } from "@/lib/server/api/route";

export const POST = route(
  {
    summary: "Uncordon a node once it has passed its gates",
    body: uncordonRequestSchema,
    reply: okSchema.extend(nodeChangedSchema.shape),
  },
  async ({ scope, params, body, signal }) => ({ ...OK, ...(await uncordonNode(scope, params.name, body, signal)) }),
);
