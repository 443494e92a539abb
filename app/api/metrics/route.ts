import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/metrics", ({ scope }, { metrics }) => metrics(scope));
