import { z } from "zod";
import { selectNodes } from "@/lib/operations/nodes";
import { route } from "@/lib/server/api/route";

const text = z.string().optional();

export const GET = route(
  {
    summary: "Name the nodes that match every given filter",
    query: { selector: text, pool: text, zone: text, kubeletVersion: text, kernelVersion: text },
    reply: z.object({ nodes: z.array(z.string()) }),
  },
  async ({ scope, query }) => ({ nodes: await selectNodes(scope, query) }),
);
