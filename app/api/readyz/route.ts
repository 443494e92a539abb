import { SluiceError } from "@/lib/api/errors";
import { route } from "@/lib/server/api/route";

export const GET = route({ summary: "Whether the default cluster's cache is filled" }, ({ scope }) => {
  if (!scope.sluice.isReady()) throw new SluiceError("unreachable", "Sluice has not read its cluster yet.");
});
