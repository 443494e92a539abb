import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/session", ({ scope }, { getSession }) => getSession(scope));
