import { Option, type Command } from "commander";
import pLimit from "p-limit";
import { FLAGS } from "@/lib/api/command";
import { listed } from "@/lib/api/common";
import { uncordonInRounds } from "@/lib/api/cordons";
import { isSluiceError, messageOf, SluiceError } from "@/lib/api/errors";
import { roughly } from "@/lib/api/message";
import { cordonRequestSchema, type NodeChanged } from "@/lib/api/nodes";
import { DEFAULT_OPTIONS } from "@/lib/api/options";
import { parse } from "@/lib/api/parse";
import type { Client } from "../client/client";
import { addCommand, clusterOf, withCluster, type CommandFlags } from "../command";
import { drainOptions, optionsFrom } from "../flags/drain";
import { chosenNodes, nodeOptions, requiredChoice, type NodeFlags } from "../flags/nodes";
import { toggle } from "../flags/values";
import { print, tell, warn } from "../terminal/output";
import { requireConsent } from "../terminal/prompt";
import { styled } from "../terminal/text";

interface UncordonFlags extends CommandFlags, NodeFlags {
  force?: boolean;
  yes?: boolean;
}

/** They are read as a roll's are, and pause nothing here. */
const GATE_HELP = {
  [FLAGS.nodeTimeoutSeconds]: `how long a node may take to be healthy (default: ${roughly(DEFAULT_OPTIONS.nodeTimeoutSeconds)})`,
  [FLAGS.expectKernelVersion]: "a node with another kernel stays cordoned",
  [FLAGS.expectKubeletVersion]: "a node with another kubelet stays cordoned",
};

const gateOptions = (): Option[] =>
  drainOptions("roll").flatMap((option) => {
    const description = GATE_HELP[option.long ?? ""];
    return description ? Object.assign(option.helpGroup("Health:"), { description }) : [];
  });

const MOST_AT_ONCE = 50;

const HELP = "\nExit code: 0 done, or nothing left to do; 1 anything else.";

export function addCordon(program: Command): void {
  addCommand(program, "cordon [node...]", "keep new pods off nodes", [
    new Option("--reason <text>", "why, for colleagues"),
    ...nodeOptions(),
  ])
    .addHelpText("after", HELP)
    .action((words: string[], flags: CommandFlags & NodeFlags & { reason?: string }) => {
      const { reason } = parse(cordonRequestSchema, { reason: flags.reason }, "The command");
      return forEachNode(words, flags, "cordoned", (client, node) => client.cordonNode(node, reason));
    });

  addCommand(program, "uncordon [node...]", "return nodes to service once they are healthy", [
    toggle("--force", "uncordon at once, healthy or not"),
    toggle("-y, --yes", "do not ask about a node that a run holds"),
    ...gateOptions(),
    ...nodeOptions(),
  ])
    .addHelpText("after", HELP)
    .action(uncordon);
}

function uncordon(words: string[], flags: UncordonFlags): Promise<void> {
  const {
    nodeTimeoutSeconds: seconds = DEFAULT_OPTIONS.nodeTimeoutSeconds,
    expectKernelVersion,
    expectKubeletVersion,
  } = optionsFrom(flags);
  const request = { force: flags.force, expectKernelVersion, expectKubeletVersion };
  const oneAtATime = pLimit(1);
  return forEachNode(words, flags, "uncordoned", async (client, node) => {
    const ask = (unlessClaimed: boolean): Promise<NodeChanged> =>
      uncordonInRounds(
        (nodeTimeoutSeconds) => client.uncordonNode(node, { ...request, unlessClaimed, nodeTimeoutSeconds }),
        seconds,
        (problem) => tell([`Waiting. ${problem}`]),
      );
    try {
      return await ask(!flags.yes && !flags.force);
    } catch (error) {
      if (!isSluiceError(error) || error.code !== "claimed") throw error;
      await oneAtATime(() => {
        warn(error.message);
        return requireConsent(`uncordon ${node} all the same`);
      });
      return ask(false);
    }
  });
}

/** All at once, and one node's failure stops no other. A name that is wrong stops them all. */
function forEachNode(
  words: string[],
  flags: CommandFlags & NodeFlags,
  done: string,
  change: (client: Client, node: string) => Promise<NodeChanged>,
): Promise<void> {
  const choice = requiredChoice(words, flags);
  return withCluster(flags, async (client) => {
    const [nodes, known] = await Promise.all([chosenNodes(client, choice), client.selectNodes({})]);
    const unknown = nodes.filter((node) => !known.includes(node));
    if (unknown.length > 0)
      throw new SluiceError(
        "invalid",
        `There is no node ${listed(unknown)} in ${clusterOf(client)}. Nothing was changed.`,
      );
    const exitCodes = await pLimit(MOST_AT_ONCE).map(nodes, async (node) => {
      try {
        const { changed, warning } = await change(client, node);
        print([`${node} ${changed ? "is" : "was already"} ${done} on ${clusterOf(client)}.`]);
        if (warning) warn(`${node}: ${warning}`);
        return 0;
      } catch (error) {
        const isUnhealthy = isSluiceError(error) && error.code === "unhealthy";
        tell([[styled("red", "error: "), messageOf(error), isUnhealthy ? " --force uncordons it all the same." : ""]]);
        return 1;
      }
    });
    return Math.max(0, ...exitCodes);
  });
}
