import { uncordonRequestSchema } from "@/lib/api/nodes";
import { uncordonNode } from "@/lib/operations/cordon";
import { route } from "@/lib/server/api/route";

export const POST = route({ summary: "Uncordon a node", body: uncordonRequestSchema }, ({ scope, params, body }) =>
  uncordonNode(scope, params.name, body.confirmed),
);
