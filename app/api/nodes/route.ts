import { nodesReplySchema } from "@/lib/api/nodes";
import { listNodes } from "@/lib/operations/nodes";
import { route } from "@/lib/server/api/route";

export const GET = route({ summary: "List the nodes", reply: nodesReplySchema }, ({ scope }) => listNodes(scope));
