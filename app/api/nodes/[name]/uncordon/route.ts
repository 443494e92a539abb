import { route } from "@/lib/server/api/route";

export const POST = route("POST /api/nodes/{name}/uncordon", ({ scope, params }, { uncordonNode }) =>
  uncordonNode(scope, params.name),
);
