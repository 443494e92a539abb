import { pauseRun } from "@/lib/operations/steer";
import { route } from "@/lib/server/api/route";

export const POST = route({ summary: "Stop evicting; nodes stay cordoned" }, ({ scope, params }) =>
  pauseRun(scope, params.id),
);
