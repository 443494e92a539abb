import type { Command } from "commander";
import { previewMarkdown } from "@/lib/api/markdown";
import { parse } from "@/lib/api/parse";
import { previewRequestSchema, type Preview } from "@/lib/api/preview";
import { addCommand, clusterOf, EXIT_FOR_VERDICT, withCluster, type CommandFlags } from "../command";
import { plannedPreview } from "../flags/approval";
import { predictionOptions, predictionWords } from "../flags/cluster";
import { drainOptions, optionsFrom, type DrainFlags } from "../flags/drain";
import { chosenNodes, nodeOptions, requiredChoice, type NodeFlags } from "../flags/nodes";
import { filled, outputOption, valued } from "../flags/values";
import { assumeFrom, whatIfOptions, type WhatIfFlags } from "../flags/what-if";
import { hintFor, type Hint } from "../run/hints";
import { print, printDocument, printJson } from "../terminal/output";
import { during, progressOf, setStep } from "../terminal/status-line";
import { previewLines } from "../views/preview";

export type PreviewFlags = CommandFlags &
  NodeFlags &
  DrainFlags &
  WhatIfFlags & { output?: "wide" | "json" | "markdown" };

export const VERDICT_HELP = "\nExit code: 0 safe, 2 risky, 3 blocked, 1 error.";

export function addPreview(program: Command): void {
  addCommand(program, "preview [node...]", "say what a drain would do, changing nothing", [
    outputOption("wide", "json", "markdown"),
    valued("--plan <file>", "show what preview -o json wrote, as it was; - for stdin", filled),
    ...nodeOptions(),
    ...drainOptions("preview"),
    ...whatIfOptions(),
    ...predictionOptions(),
  ])
    .addHelpText("after", VERDICT_HELP)
    .action(async (words: string[], flags: PreviewFlags & { plan?: string }, command: Command) => {
      if (!flags.plan) return runPreview(words, flags);
      const preview = await plannedPreview(flags.plan, words, command);
      process.exitCode = show(preview, preview.cluster?.context ?? "an unknown cluster", flags.output);
    });
}

function show(preview: Preview, cluster: string, output: PreviewFlags["output"], hint?: Hint): number {
  if (output === "json") printJson(preview);
  else if (output === "markdown") printDocument(previewMarkdown(preview, cluster));
  else print(previewLines(preview, cluster, hint, output === "wide"));
  return EXIT_FOR_VERDICT[preview.verdict];
}

export async function runPreview(words: string[], flags: PreviewFlags): Promise<void> {
  const choice = requiredChoice(words, flags);
  const assume = await assumeFrom(flags);
  const hint: Hint = (...command) => hintFor(flags)(...command, ...(flags.server ? [] : predictionWords(flags)));
  await withCluster(flags, async (client) => {
    const nodes = await chosenNodes(client, choice);
    if (nodes.length === 0) return 0;
    const request = parse(previewRequestSchema, { nodes, options: optionsFrom(flags), assume }, "The command");
    const preview = await during("Previewing", () =>
      client.previewDrain(request, {
        serverCheck: flags.dryRun !== "client",
        onProgress: progressOf("Planning the roll"),
        onTrial: (number) => setStep(`Looking for fixes, trial ${number}`),
      }),
    );
    return show(preview, clusterOf(client), flags.output, hint);
  });
}
