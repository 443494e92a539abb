import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/nodes/{name}/detail", ({ scope, params }, { getNode }) =>
  getNode(scope, params.name),
);
