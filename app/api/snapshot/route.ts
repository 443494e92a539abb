import { readSnapshot } from "@/lib/operations/downloads";
import { download } from "@/lib/server/api/replies";
import { route } from "@/lib/server/api/route";

const TYPE = "application/json";

export const GET = route(
  { summary: "The cluster as a Kubernetes List, for --snapshot", previews: true, media: [TYPE] },
  async ({ scope }) => download(await readSnapshot(scope), TYPE, "snapshot.json"),
);
