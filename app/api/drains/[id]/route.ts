import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/drains/{id}", ({ scope, params }, { getRun }) => getRun(scope, params.id));
