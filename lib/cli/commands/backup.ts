import { createWriteStream, existsSync, renameSync, rmSync } from "node:fs";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { isSluiceError, messageOf, SluiceError } from "@/lib/api/errors";
import { journalPath } from "@/lib/operations/sluice";
import { copyOfJournal } from "@/lib/runs/backup";
import { addCommand, withClient, type CommandFlags } from "../command";
import { tell } from "../terminal/output";

export function addBackup(program: Command): void {
  addCommand(program, "backup <file>", "write a consistent copy of the history; - for stdout", []).action(
    async (file: string, flags: CommandFlags) => {
      if (file === "-" ? process.stdout.isTTY : existsSync(file)) {
        throw new SluiceError(
          "invalid",
          `${file === "-" ? "A backup is not text" : `${file} exists already`}: name a new file.`,
        );
      }
      if (flags.server) return withClient(flags, async (client) => save(await client.readBackup(), file));
      // It needs no cluster, which may be the very thing that is lost.
      await save(await copyOfJournal(journalPath(flags.dataDir, flags.snapshot ? "snapshot" : "live")), file);
    },
  );
}

/** The file appears only once it is whole. */
async function save(bytes: Readable, file: string): Promise<void> {
  if (file === "-") return pipeline(bytes, process.stdout, { end: false });
  const partial = `${file}.${process.pid}.partial`;
  try {
    await pipeline(bytes, createWriteStream(partial, { mode: 0o600, flags: "wx", flush: true }));
    renameSync(partial, file);
  } catch (error) {
    rmSync(partial, { force: true });
    throw isSluiceError(error) ? error : new SluiceError("storage", `${file} cannot be written (${messageOf(error)}).`);
  }
  tell([`Wrote ${file}. As journal.db in an empty data directory, it restores the history.`]);
}
