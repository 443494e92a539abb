import { nodeChangedSchema, uncordonRequestSchema } from "@/lib/api/nodes";
import { uncordonNode } from "@/lib/operations/uncordon";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "Uncordon a node once it has passed its gates", body: uncordonRequestSchema, reply: nodeChangedSchema },
  ({ scope, params, body, signal }) => uncordonNode(scope, params.name, body, signal),
);
