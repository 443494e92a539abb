import { z } from "zod";
import { nodeFilterSchema } from "@/lib/api/node-filter";
import { selectNodes } from "@/lib/operations/nodes";
import { route } from "@/lib/server/api/route";

export const GET = route(
  {
    summary: "Name the nodes that match every given filter",
    query: nodeFilterSchema.shape,
    reply: z.object({ nodes: z.array(z.string()) }),
  },
  async ({ scope, query }) => ({ nodes: await selectNodes(scope, query) }),
);
