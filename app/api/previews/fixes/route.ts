import { previewRequestSchema, previewSchema } from "@/lib/api/preview";
import { previewDrain } from "@/lib/operations/previews";
import { route } from "@/lib/server/api/route";

export const POST = route(
  {
    summary: "A preview with its needs and fixes, on the dry run that the same request has just had",
    changesNothing: true,
    previews: true,
    body: previewRequestSchema,
    reply: previewSchema,
  },
  ({ scope, body, signal }) => previewDrain(scope, body, { reusesCheck: true, signal }),
);
