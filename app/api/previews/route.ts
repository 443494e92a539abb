import { route } from "@/lib/server/api/route";

export const POST = route("POST /api/previews", ({ scope, body, query, signal }, { previewDrain }) =>
  previewDrain(scope, body, { ...query, signal }),
);
