import { route } from "@/lib/server/api/route";

const FILES = { json: ["application/json", "json"], markdown: ["text/markdown", "md"] };

export const GET = route("GET /api/drains/{id}/export", async ({ scope, params, query }, { exportRun }) => {
  const [type, extension] = FILES[query.format];
  return new Response(await exportRun(scope, params.id, query.format), {
    headers: {
      "content-type": `${type}; charset=utf-8`,
      "content-disposition": `attachment; filename="sluice-${encodeURIComponent(params.id)}.${extension}"`,
    },
  });
});
