import { nodesPatchSchema } from "@/lib/api/nodes";
import { watchNodes } from "@/lib/operations/nodes";
import { route } from "@/lib/server/api/route";

export const GET = route({ summary: "Follow the nodes", events: nodesPatchSchema }, ({ scope, signal }) =>
  watchNodes(scope, signal),
);
