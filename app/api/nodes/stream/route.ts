import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/nodes/stream", ({ scope, signal }, { watchNodes }) => watchNodes(scope, signal));
