import type { Command } from "commander";
import { parse } from "@/lib/api/parse";
import { previewRequestSchema } from "@/lib/api/preview";
import { checkMarkdown } from "@/lib/api/readiness";
import { addCommand, clusterOf, EXIT_FOR_VERDICT, withCluster } from "../command";
import { predictionOptions } from "../flags/cluster";
import { drainOptions, optionsFrom } from "../flags/drain";
import { chosenNodes, nodeChoice, nodeOptions } from "../flags/nodes";
import { outputOption } from "../flags/values";
import { assumeFrom, whatIfOptions } from "../flags/what-if";
import { print, printDocument, printJson } from "../terminal/output";
import { progressOf } from "../terminal/status-line";
import { checkLines } from "../views/check";
import { VERDICT_HELP, type PreviewFlags } from "./preview";

export function addCheck(program: Command): void {
  addCommand(program, "check [node...]", "give a drain verdict for every node and zone", [
    outputOption("json", "markdown"),
    ...nodeOptions(),
    ...drainOptions("check"),
    ...whatIfOptions(),
    ...predictionOptions(),
  ])
    .addHelpText("after", `${VERDICT_HELP} The worst node decides.`)
    .action(async (words: string[], flags: PreviewFlags) => {
      const choice = nodeChoice(words, flags);
      const input = { options: optionsFrom(flags), assume: await assumeFrom(flags) };
      const asked = parse(previewRequestSchema.omit({ nodes: true }), input, "The command");
      await withCluster(flags, async (client) => {
        const nodes = choice && (await chosenNodes(client, choice));
        const check = await client.checkCluster({ ...asked, nodes, onProgress: progressOf("Checking") });
        if (flags.output === "json") printJson(check);
        else if (flags.output === "markdown") printDocument(checkMarkdown(check, clusterOf(client)));
        else print(checkLines(check, clusterOf(client)));
        return EXIT_FOR_VERDICT[check.verdict];
      });
    });
}
