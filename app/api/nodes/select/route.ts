import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/nodes/select", async ({ scope, query }, { selectNodes }) => ({
  nodes: await selectNodes(scope, query),
}));
