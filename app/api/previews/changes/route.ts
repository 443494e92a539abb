import { z } from "zod";
import { optionsSchema } from "@/lib/api/options";
import { watchAnswer } from "@/lib/operations/preview-changes";
import { fromJson } from "@/lib/server/api/input";
import { route } from "@/lib/server/api/route";

export const GET = route(
  {
    summary: "Follow the answer about these nodes, to know when a preview is out of date",
    query: {
      nodes: z.string().min(1).describe("Their names, with commas between."),
      options: z.string().transform(fromJson).pipe(optionsSchema).prefault("{}").describe("As JSON."),
    },
    events: z.object({ basis: z.string().describe("A digest. Another one calls for a new preview.") }),
  },
  ({ scope, query, signal }) => watchAnswer(scope, { nodes: query.nodes.split(","), options: query.options }, signal),
);
