import { Option, type Command } from "commander";
import { SluiceError } from "@/lib/api/errors";
import { parse } from "@/lib/api/parse";
import { drainRequestSchema } from "@/lib/api/runs";
import { addCommand, withCluster } from "../command";
import { approvalOptions, plannedRequest, type ApprovalFlags } from "../flags/approval";
import { notifyOptions, predictionOptions } from "../flags/cluster";
import { drainOptions, optionsFrom } from "../flags/drain";
import { chosenNodes, nodeOptions, requiredChoice } from "../flags/nodes";
import { scheduleFrom, scheduleOptions, type ScheduleFlags } from "../flags/schedule";
import { filled, inGroup, outputOption, toggle, valued } from "../flags/values";
import { follow } from "../run/follow";
import { hintFor } from "../run/hints";
import { startAccepted } from "../run/start";
import { stopSignal } from "../signals";
import { runPreview, type PreviewFlags } from "./preview";

interface RunFlags extends PreviewFlags, ScheduleFlags, ApprovalFlags {
  yes?: boolean;
  reason?: string;
  takeOver?: boolean;
  exec?: string;
  keepOutput?: boolean;
}

export const RUN_HELP = `
Ctrl-C pauses the run, and says what stays cordoned and how to go on.
Exit code: 0 succeeded, 2 empty but a workload has not recovered, 1 anything else.`;

export const execOptions = (): Option[] =>
  inGroup("Rolling:", [
    valued("--exec <command>", "each node's maintenance, run by the shell with $NODE set", filled),
    toggle("--keep-output", "keep the command's last 20 lines in the history"),
  ]);

const runOptions = (kind: "drain" | "roll"): Option[] => [
  toggle("-y, --yes", "accept every risk and blocker without being asked"),
  new Option("--reason <text>", "why, for the history and for colleagues"),
  toggle("--take-over", "take nodes that an abandoned run has claimed"),
  outputOption("json"),
  ...drainOptions(kind),
  ...approvalOptions(),
  ...nodeOptions(),
  ...scheduleOptions(),
  ...notifyOptions(),
  ...predictionOptions(),
];

export function addDrain(program: Command): void {
  addCommand(program, "drain [node...]", "empty nodes and leave them cordoned", runOptions("drain"))
    .addHelpText("after", RUN_HELP)
    .action(run);
  addCommand(program, "roll [node...]", "take each node through drain, maintenance and uncordon", [
    ...execOptions(),
    ...runOptions("roll"),
  ])
    .addHelpText("after", RUN_HELP)
    .action((words: string[], flags: RunFlags, command: Command) => run(words, { ...flags, roll: true }, command));
}

async function run(words: string[], flags: RunFlags, command: Command): Promise<void> {
  const planned = await plannedRequest(words, flags, command);
  if (flags.dryRun && flags.dryRun !== "none") return runPreview(words, flags);
  const choice = requiredChoice(planned?.nodes ?? words, flags);
  const { yes = false, accept, reason, takeOver, exec, keepOutput } = flags;
  const input = { options: optionsFrom(flags), schedule: scheduleFrom(flags), accept, reason, takeOver, ...planned };
  if (exec && input.options.jobFrom)
    throw new SluiceError("invalid", "A roll has one maintenance: give --exec or --job-from, not both.");
  await withCluster(flags, async (client) => {
    // The start checks a plan's cluster before its nodes.
    const nodes = planned?.nodes ?? (await chosenNodes(client, choice));
    if (nodes.length === 0) return 0;
    const request = parse(drainRequestSchema, { ...input, nodes, filter: choice.filter }, "The command");
    const stop = stopSignal();
    const id = await startAccepted(client, request, planned || accept ? "listed" : yes ? "all" : "asked", stop);
    return follow({ client, id, json: flags.output === "json", exec, keepOutput, hint: hintFor(flags), stop });
  });
}
