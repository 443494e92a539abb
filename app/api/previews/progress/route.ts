import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/previews/progress", ({ scope, query }, { progressUnder }) =>
  progressUnder(scope, query.track),
);
