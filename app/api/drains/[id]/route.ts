import { runViewSchema } from "@/lib/api/runs";
import { getRun } from "@/lib/operations/history";
import { route } from "@/lib/server/api/route";

export const GET = route({ summary: "A run with its pods and workloads", reply: runViewSchema }, ({ scope, params }) =>
  getRun(scope, params.id),
);
