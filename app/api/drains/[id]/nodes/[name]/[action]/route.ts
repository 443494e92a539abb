import { actOnNode } from "@/lib/operations/steer";
import { route } from "@/lib/server/api/route";

export const POST = route({ summary: "End, retry or skip a node's maintenance" }, ({ scope, params }) =>
  actOnNode(scope, params.id, params.name, params.action),
);
