import type { Command } from "commander";
import { parse } from "@/lib/api/parse";
import { checkRequestSchema } from "@/lib/api/preview";
import { checkMarkdown } from "@/lib/api/readiness";
import { addCommand, clusterOf, EXIT_FOR_VERDICT, withCluster } from "../command";
import { predictionOptions } from "../flags/cluster";
import { drainOptions, optionsFrom } from "../flags/drain";
import { chosenNodes, nodeChoice, nodeOptions } from "../flags/nodes";
import { list, outputOption, toggle, valued } from "../flags/values";
import { assumeFrom, whatIfOptions } from "../flags/what-if";
import { print, printDocument, printJson } from "../terminal/output";
import { progressOf } from "../terminal/status-line";
import { checkLines } from "../views/check";
import { VERDICT_HELP, type PreviewFlags } from "./preview";

type CheckFlags = Omit<PreviewFlags, "namespace"> & { namespace?: string[]; onlyNew?: boolean };

export function addCheck(program: Command): void {
  addCommand(program, "check [node...]", "give a verdict for every node and zone", [
    outputOption("json", "markdown"),
    ...nodeOptions(),
    ...drainOptions("check"),
    ...whatIfOptions().filter(({ long }) => long !== "--namespace"),
    valued(
      "-n, --namespace <name>",
      "count only its workloads; repeatable. Manifests that name none go to the first",
      list,
    ),
    toggle("--only-new", "with --apply: count only what the manifests bring"),
    ...predictionOptions(),
  ])
    .addHelpText("after", `${VERDICT_HELP} The worst node decides.`)
    .action(async (words: string[], { namespace: namespaces, onlyNew, ...flags }: CheckFlags) => {
      const choice = nodeChoice(words, flags);
      const input = {
        options: optionsFrom(flags),
        assume: await assumeFrom({ ...flags, namespace: namespaces?.[0] }),
        namespaces,
        onlyNew,
      };
      const asked = parse(checkRequestSchema, input, "The command");
      await withCluster(flags, async (client) => {
        const nodes = choice && (await chosenNodes(client, choice));
        if (nodes?.length === 0) return 0;
        const check = await client.checkCluster({ ...asked, nodes, onProgress: progressOf("Checking") });
        if (flags.output === "json") printJson(check);
        else if (flags.output === "markdown") printDocument(checkMarkdown(check, clusterOf(client)));
        else print(checkLines(check, clusterOf(client)));
        return EXIT_FOR_VERDICT[check.verdict];
      });
    });
}
