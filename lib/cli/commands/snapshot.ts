import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { inert } from "@/lib/api/inert";
import { addCommand, withClient, type CommandFlags } from "../command";

const terminal = (): Writable =>
  new Writable({ write: (chunk, _encoding, done) => void process.stdout.write(inert(String(chunk)), done) });

export function addSnapshot(program: Command): void {
  addCommand(program, "snapshot", "write the cluster to stdout, for --snapshot", []).action((flags: CommandFlags) =>
    withClient(flags, async (client) => {
      const { stdout } = process;
      await pipeline(await client.readSnapshot(), stdout.isTTY ? terminal() : stdout, { end: false });
    }),
  );
}
