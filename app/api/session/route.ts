import { sessionSchema } from "@/lib/api/nodes";
import { getSession } from "@/lib/operations/session";
import { route } from "@/lib/server/api/route";

export const GET = route(
  { summary: "The cluster, the caller and what the caller may do", reply: sessionSchema },
  ({ scope }) => getSession(scope),
);
