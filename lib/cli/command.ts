import type { Command, Option } from "commander";
import { SluiceError } from "@/lib/api/errors";
import { openSluice } from "@/lib/operations/open";
import { localClient, type Client } from "./client/client";
import { remoteClient } from "./client/remote";
import { clusterOptions, notifyOptions, predictionOptions, settingsFrom, type ClusterFlags } from "./flags/cluster";
import { filled, valued } from "./flags/values";
import { warn } from "./terminal/output";
import { during } from "./terminal/status-line";
import { clusterName } from "./views/format";

export const EXIT_FOR_VERDICT = { safe: 0, risky: 2, blocked: 3 };

export interface CommandFlags extends ClusterFlags {
  server?: string;
}

export function addLocalCommand(program: Command, usage: string, summary: string, options: Option[]): Command {
  const command = program.command(usage).description(summary);
  for (const option of [...options, ...clusterOptions()]) addOnce(command, option);
  return command;
}

const serverOption = (): Option =>
  valued("--server <url>", "work through a shared server, with $SLUICE_TOKEN; not for serve", filled)
    .env("SLUICE_SERVER")
    .helpGroup("Cluster:");

export const sharedOptions = (): Option[] => [...clusterOptions(), serverOption()];

export const addCommand = (...parts: Parameters<typeof addLocalCommand>): Command =>
  addOnce(addLocalCommand(...parts).hook("preAction", refuseLocalSettings), serverOption());

/** Unless its values add up to a list, a second one is refused: commander would drop the first in silence. */
function addOnce(command: Command, option: Option): Command {
  const given = new Set<unknown>();
  return command.addOption(option).on(`option:${option.name()}`, () => {
    const value: unknown = command.getOptionValue(option.attributeName());
    if (!Array.isArray(value) && given.add(value).size > 1)
      command.error(`error: ${option.long} is given twice, with different values; give it once.`);
  });
}

/** To ignore one could drain a real cluster in place of a snapshot, or pass a gate by. */
function refuseLocalSettings(command: Command): void {
  if (!command.getOptionValue("server")) return;
  const harmless = ["--context", "--data-dir", "--chunk-size"];
  const given = [...clusterOptions(), ...predictionOptions(), ...notifyOptions()].find(
    (option) => !harmless.includes(option.long ?? "") && command.getOptionValueSource(option.attributeName()) === "cli",
  );
  if (!given) return;
  const source = command.getOptionValueSource("server") === "env" ? "SLUICE_SERVER" : "--server";
  throw new SluiceError(
    "invalid",
    `With ${source}, the server's own settings count: leave out ${given.long}, or ${source}.`,
  );
}

type Work = (client: Client) => Promise<number | void>;

/** Does a command's work at the server, or here as the person at the terminal. What the work returns is the exit code. */
export async function withClient(flags: CommandFlags, work: Work, { readsCluster = false } = {}): Promise<void> {
  const { server, context } = flags;
  if (server) {
    const client = await during("Connecting", () => remoteClient({ server, context: context || undefined }));
    process.exitCode = (await work(client)) ?? 0;
    return;
  }
  const sluice = await during("Starting", () => openSluice({ ...settingsFrom(flags), log: { warn } }));
  try {
    if (readsCluster) await during("Reading the cluster", () => sluice.cluster());
    process.exitCode = (await work(localClient({ sluice, caller: { kind: "owner" } }))) ?? 0;
  } finally {
    await sluice.close();
  }
}

/** For work that needs the cluster's cache. */
export const withCluster = (flags: CommandFlags, work: Work): Promise<void> =>
  withClient(flags, work, { readsCluster: true });

export const clusterOf = ({ cluster }: Client): string => clusterName(cluster);
