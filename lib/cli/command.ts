import type { Command, Option } from "commander";
import type { Scope } from "@/lib/operations/caller";
import { openSluice } from "@/lib/operations/open";
import { clusterOptions, settingsFrom, type ClusterFlags } from "./flags/cluster";
import { warn } from "./terminal/output";
import { during } from "./terminal/status-line";
import { clusterName } from "./views/format";

export const EXIT_FOR_VERDICT = { safe: 0, risky: 2, blocked: 3 };

export function addCommand(program: Command, usage: string, summary: string, options: Option[]): Command {
  const command = program.command(usage).description(summary);
  for (const option of [...options, ...clusterOptions()]) command.addOption(option);
  return command;
}

/** Does a command's work as the person at the terminal. What the work returns is the exit code. */
export async function withSluice(flags: ClusterFlags, work: (scope: Scope) => Promise<number | void>): Promise<void> {
  const sluice = await during("Starting", () => openSluice({ ...settingsFrom(flags), log: { warn } }));
  try {
    process.exitCode = (await work({ sluice, caller: { kind: "owner" } })) ?? 0;
  } finally {
    await sluice.close();
  }
}

/** For work that needs the cluster's cache. */
export const withCluster: typeof withSluice = (flags, work) =>
  withSluice(flags, async (scope) => {
    await during("Reading the cluster", () => scope.sluice.cluster());
    return work(scope);
  });

export const clusterOf = ({ sluice: { clusters } }: Scope): string =>
  clusterName({ context: clusters.current, rehearsal: clusters.kind !== "live" });
