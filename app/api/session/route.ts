import { z } from "zod";
import { sessionSchema } from "@/lib/api/nodes";
import { getSession } from "@/lib/operations/session";
import { route } from "@/lib/server/api/route";

const names = z
  .string()
  .transform((text) => text.split(","))
  .pipe(z.array(z.string().min(1).max(253)).max(100))
  .optional()
  .describe("Up to 100 names, between commas. What is denied is then about these.");

export const GET = route(
  {
    summary: "The cluster, the caller and what the caller may do",
    query: { nodes: names, namespaces: names },
    reply: sessionSchema,
  },
  ({ scope, query }) => getSession(scope, query),
);
