import { route } from "@/lib/server/api/route";

export const GET = route({ summary: "Whether Sluice is alive" }, () => {});
