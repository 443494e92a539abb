import { route } from "@/lib/server/api/route";

export const POST = route("POST /api/drains/{id}/pods/{uid}/{wayOut}", ({ scope, params }, { takeWayOut }) =>
  takeWayOut(scope, params.id, params.uid, params.wayOut),
);
