import { checkRequestSchema, checkSchema } from "@/lib/api/preview";
import { checkCluster } from "@/lib/operations/previews";
import { route } from "@/lib/server/api/route";

export const POST = route(
  {
    summary: "Give a drain verdict for each of these nodes, or for all, and for their zones",
    changesNothing: true,
    previews: true,
    body: checkRequestSchema,
    reply: checkSchema,
  },
  ({ scope, body, signal }) => checkCluster(scope, { ...body, signal }),
);
