import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import Database from "libsql";
import { SluiceError } from "@/lib/api/errors";
import { storageError } from "./database";

/** The bytes of a consistent copy, whoever writes meanwhile. The journal is not migrated, so it can precede an upgrade. */
export async function copyOfJournal(path: string): Promise<Readable> {
  if (!existsSync(path) || statSync(path).size === 0) {
    throw new SluiceError("not-found", `There is no journal at ${path}: name its folder with --data-dir.`);
  }
  let folder: string | undefined;
  try {
    // In a container, nothing else may be writable.
    folder = mkdtempSync(join(dirname(path), "backup-"));
    const copy = join(folder, "journal.db");
    execute(path, `PRAGMA busy_timeout = 5000; VACUUM INTO '${copy.replaceAll("'", "''")}'`);
    // The cluster moves on after the copy, so a run that is restored from it has to come back paused.
    execute(copy, "UPDATE runs SET owner = NULL, seen_at = 0");
    return (await open(copy)).createReadStream();
  } catch (error) {
    throw storageError(path, error);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

function execute(path: string, statements: string): void {
  const db = new Database(path);
  try {
    db.exec(statements);
  } finally {
    db.close();
  }
}
