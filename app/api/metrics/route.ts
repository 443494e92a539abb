import { authorizeReading } from "@/lib/operations/rights";
import { route } from "@/lib/server/api/route";

export const GET = route({ summary: "Prometheus metrics", media: ["text/plain"] }, async ({ scope, server }) => {
  await authorizeReading(scope);
  return new Response(await server.metrics.metrics(), { headers: { "content-type": server.metrics.contentType } });
});
