import { runPatchSchema } from "@/lib/api/runs";
import { watchRun } from "@/lib/operations/history";
import { route } from "@/lib/server/api/route";

export const GET = route(
  { summary: "Follow a run's state until it ends", events: runPatchSchema },
  ({ scope, params, signal }) => watchRun(scope, params.id, signal),
);
