import type { Command } from "commander";
import { writeClusterSnapshot } from "@/lib/operations/snapshot";
import { addCommand, withSluice } from "../command";
import type { ClusterFlags } from "../flags/cluster";

export function addSnapshot(program: Command): void {
  addCommand(program, "snapshot", "write the cluster to stdout, for --snapshot", []).action((flags: ClusterFlags) =>
    withSluice(flags, (scope) => writeClusterSnapshot(scope, process.stdout)),
  );
}
