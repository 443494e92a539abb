import { cancelRun } from "@/lib/operations/steer";
import { route } from "@/lib/server/api/route";

export const POST = route({ summary: "End a run and uncordon the nodes that it cordoned" }, ({ scope, params }) =>
  cancelRun(scope, params.id),
);
