import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/openapi.json", (_call, { openApiDocument }) => openApiDocument());
