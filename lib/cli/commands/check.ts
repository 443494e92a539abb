import type { Command } from "commander";
import { optionsSchema } from "@/lib/api/options";
import { parse } from "@/lib/api/parse";
import { addCommand, clusterOf, EXIT_FOR_VERDICT, withCluster } from "../command";
import { predictionOptions } from "../flags/cluster";
import { drainOptions, optionsFrom } from "../flags/drain";
import { chosenNodes, nodeChoice, nodeOptions } from "../flags/nodes";
import { outputOption } from "../flags/values";
import { print, printDocument, printJson } from "../terminal/output";
import { progressOf } from "../terminal/status-line";
import { checkLines, checkMarkdown } from "../views/check";
import { VERDICT_HELP, type PreviewFlags } from "./preview";

export function addCheck(program: Command): void {
  addCommand(program, "check [node...]", "give a drain verdict for every node and zone", [
    outputOption("json", "markdown"),
    ...nodeOptions(),
    ...drainOptions().filter(({ long }) => long !== "--dry-run"),
    ...predictionOptions(),
  ])
    .addHelpText("after", `${VERDICT_HELP} The worst node decides.`)
    .action(async (words: string[], flags: PreviewFlags) => {
      const choice = nodeChoice(words, flags);
      const options = parse(optionsSchema, optionsFrom(flags), "The command");
      await withCluster(flags, async (client) => {
        const nodes = choice && (await chosenNodes(client, choice));
        const check = await client.checkCluster({ nodes, options, onProgress: progressOf("Checking") });
        if (flags.output === "json") printJson(check);
        else if (flags.output === "markdown") printDocument(checkMarkdown(check, clusterOf(client)));
        else print(checkLines(check, clusterOf(client)));
        return EXIT_FOR_VERDICT[check.verdict];
      });
    });
}
