import { route } from "@/lib/server/api/route";

export const POST = route("POST /api/drains/{id}/nodes/{name}/{action}", ({ scope, params }, { actOnNode }) =>
  actOnNode(scope, params.id, params.name, params.action),
);
