import { readBackup } from "@/lib/operations/downloads";
import { download } from "@/lib/server/api/replies";
import { route } from "@/lib/server/api/route";

const TYPE = "application/vnd.sqlite3";

export const GET = route({ summary: "A consistent copy of the journal", media: [TYPE] }, async ({ scope }) =>
  download(await readBackup(scope), TYPE, "journal.db"),
);
