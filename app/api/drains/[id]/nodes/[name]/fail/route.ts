import { z } from "zod";
import { reasonSchema } from "@/lib/api/options";
import { failMaintenance } from "@/lib/operations/steer";
import { route } from "@/lib/server/api/route";

export const POST = route(
  {
    summary: "Report a failed maintenance: the node stays cordoned, and the roll pauses",
    body: z.strictObject({ message: reasonSchema.optional() }),
  },
  ({ scope, params, body }) =>
    failMaintenance(scope, params.id, params.name, body.message || "Its maintenance was reported as failed."),
);
