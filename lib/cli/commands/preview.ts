import type { Command } from "commander";
import { previewMarkdown } from "@/lib/api/markdown";
import { parse } from "@/lib/api/parse";
import { previewRequestSchema } from "@/lib/api/preview";
import { addCommand, clusterOf, EXIT_FOR_VERDICT, withCluster, type CommandFlags } from "../command";
import { predictionOptions, predictionWords } from "../flags/cluster";
import { drainOptions, optionsFrom, type DrainFlags } from "../flags/drain";
import { chosenNodes, nodeOptions, requiredChoice, type NodeFlags } from "../flags/nodes";
import { outputOption } from "../flags/values";
import { assumeFrom, whatIfOptions, type WhatIfFlags } from "../flags/what-if";
import { hintFor, type Hint } from "../run/hints";
import { print, printDocument, printJson } from "../terminal/output";
import { during, progressOf } from "../terminal/status-line";
import { previewLines } from "../views/preview";

export type PreviewFlags = CommandFlags &
  NodeFlags &
  DrainFlags &
  WhatIfFlags & { output?: "wide" | "json" | "markdown" };

export const VERDICT_HELP = "\nExit code: 0 safe, 2 risky, 3 blocked, 1 error.";

export function addPreview(program: Command): void {
  addCommand(program, "preview [node...]", "say what a drain would do, changing nothing", [
    outputOption("wide", "json", "markdown"),
    ...nodeOptions(),
    ...drainOptions("preview"),
    ...whatIfOptions(),
    ...predictionOptions(),
  ])
    .addHelpText("after", VERDICT_HELP)
    .action(runPreview);
}

export async function runPreview(words: string[], flags: PreviewFlags): Promise<void> {
  const choice = requiredChoice(words, flags);
  const assume = await assumeFrom(flags);
  const hint: Hint = (...command) => hintFor(flags)(...command, ...(flags.server ? [] : predictionWords(flags)));
  await withCluster(flags, async (client) => {
    const input = { nodes: await chosenNodes(client, choice), options: optionsFrom(flags), assume };
    const request = parse(previewRequestSchema, input, "The command");
    const preview = await during("Previewing", () =>
      client.previewDrain(request, {
        serverCheck: flags.dryRun !== "client",
        onProgress: progressOf("Planning the roll"),
      }),
    );
    if (flags.output === "json") printJson(preview);
    else if (flags.output === "markdown") printDocument(previewMarkdown(preview, clusterOf(client)));
    else print(previewLines(preview, clusterOf(client), hint, flags.output === "wide"));
    return EXIT_FOR_VERDICT[preview.verdict];
  });
}
