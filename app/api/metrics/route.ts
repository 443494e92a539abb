import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/metrics", (_call, { metrics }) => metrics());
