import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/nodes", ({ scope }, { listNodes }) => listNodes(scope));
