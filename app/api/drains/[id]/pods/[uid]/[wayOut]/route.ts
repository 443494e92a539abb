import { podActionSchema } from "@/lib/api/runs";
import { takeWayOut } from "@/lib/operations/steer";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "Take a stuck pod's way out, or withdraw one that is pending", params: { wayOut: podActionSchema } },
  ({ scope, params }) => takeWayOut(scope, params.id, params.uid, params.wayOut),
);
