import { z } from "zod";
import { previewRequestSchema, previewSchema } from "@/lib/api/preview";
import { previewUnder } from "@/lib/operations/previews";
import { trackSchema } from "@/lib/server/api/endpoint";
import { route } from "@/lib/server/api/route";

export const POST = route(
  {
    summary: "Say what a drain would do, changing nothing",
    changesNothing: true,
    previews: true,
    query: {
      serverCheck: z.stringbool().optional().describe("With false, the API server's dry run is left out."),
      fixes: z.stringbool().optional().describe("With false, needs and fixes are left out, and the answer is sooner."),
      track: trackSchema.optional(),
    },
    body: previewRequestSchema,
    reply: previewSchema,
  },
  ({ scope, body, query, signal }) => previewUnder(scope, body, { ...query, signal }),
);
