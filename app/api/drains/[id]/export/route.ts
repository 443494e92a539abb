import { z } from "zod";
import { exportRun } from "@/lib/operations/history";
import { route } from "@/lib/server/api/route";

const FILES = { json: ["application/json", "json"], markdown: ["text/markdown", "md"] };

export const GET = route(
  {
    summary: "A run's record as a file",
    query: { format: z.enum(["json", "markdown"]).default("json") },
    media: ["application/json", "text/markdown"],
  },
  async ({ scope, params, query }) => {
    const [type, extension] = FILES[query.format];
    return new Response(await exportRun(scope, params.id, query.format), {
      headers: {
        "content-type": `${type}; charset=utf-8`,
        "content-disposition": `attachment; filename="sluice-${encodeURIComponent(params.id)}.${extension}"`,
      },
    });
  },
);
