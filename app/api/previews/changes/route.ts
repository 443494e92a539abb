import { z } from "zod";
import { watchBasis } from "@/lib/operations/preview-changes";
import { route } from "@/lib/server/api/route";

export const GET = route(
  {
    summary: "Follow what a preview of these nodes rests on, to know when it is out of date",
    query: { nodes: z.string().min(1).describe("Their names, with commas between.") },
    events: z.object({ basis: z.string().describe("A digest. Another one calls for a new preview.") }),
  },
  ({ scope, query, signal }) => watchBasis(scope, query.nodes.split(","), signal),
);
