import { route } from "@/lib/server/api/route";

export const POST = route("POST /api/previews", ({ scope, body, query, signal }, { previewUnder }) =>
  previewUnder(scope, body, { ...query, signal }),
);
