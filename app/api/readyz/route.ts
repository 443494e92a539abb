import { SluiceError } from "@/lib/api/errors";
import { route } from "@/lib/server/api/route";

export const GET = route("GET /api/readyz", ({ scope }) => {
  if (!scope.sluice.isReady()) throw new SluiceError("unreachable", "Sluice has not read its cluster yet.");
});
