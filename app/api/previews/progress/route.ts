import { z } from "zod";
import { planProgressSchema } from "@/lib/api/preview";
import { progressUnder } from "@/lib/operations/previews";
import { trackSchema } from "@/lib/server/api/endpoint";
import { route } from "@/lib/server/api/route";

export const GET = route(
  {
    summary: "How many of a roll's nodes are planned, while its preview is being made",
    query: { track: trackSchema },
    reply: z.object({ progress: planProgressSchema.nullable() }),
  },
  ({ scope, query }) => progressUnder(scope, query.track),
);
