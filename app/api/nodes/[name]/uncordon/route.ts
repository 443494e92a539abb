import { uncordonNode } from "@/lib/operations/cordon";
import { route } from "@/lib/server/api/route";

export const POST = route({ summary: "Uncordon a node" }, ({ scope, params }) => uncordonNode(scope, params.name));
