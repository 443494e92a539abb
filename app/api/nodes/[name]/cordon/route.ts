import { route } from "@/lib/server/api/route";

export const POST = route("POST /api/nodes/{name}/cordon", ({ scope, params, body }, { cordonNode }) =>
  cordonNode(scope, params.name, body.reason),
);
