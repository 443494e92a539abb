import { Writable } from "node:stream";
import type { Command } from "commander";
import { writeClusterSnapshot } from "@/lib/operations/snapshot";
import { addCommand, withSluice } from "../command";
import type { ClusterFlags } from "../flags/cluster";
import { inert } from "../terminal/text";

const terminal = (): Writable =>
  new Writable({ write: (chunk, _encoding, done) => void process.stdout.write(inert(String(chunk)), done) });

export function addSnapshot(program: Command): void {
  addCommand(program, "snapshot", "write the cluster to stdout, for --snapshot", []).action((flags: ClusterFlags) =>
    withSluice(flags, (scope) => writeClusterSnapshot(scope, process.stdout.isTTY ? terminal() : process.stdout)),
  );
}
