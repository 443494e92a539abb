import { nodeDetailSchema } from "@/lib/api/nodes";
import { getNode } from "@/lib/operations/nodes";
import { route } from "@/lib/server/api/route";

export const GET = route(
  { summary: "A node with its pods, conditions and taints", reply: nodeDetailSchema },
  ({ scope, params }) => getNode(scope, params.name),
);
