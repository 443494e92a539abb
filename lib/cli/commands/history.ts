import { Option, type Command } from "commander";
import { hasEnded } from "@/lib/api/runs";
import { addCommand, withClient, type CommandFlags } from "../command";
import { nodeName } from "../flags/nodes";
import { filled, integer, outputOption, toggle, valued, type OutputFlags } from "../flags/values";
import { hintFor } from "../run/hints";
import { print, printDocument, printJson, tell } from "../terminal/output";
import { runLines, runsLines } from "../views/runs";
import { stuckLines } from "../views/ways-on";

interface ListFlags extends CommandFlags, OutputFlags {
  search?: string;
  by?: string;
  node?: string;
  active?: boolean;
  limit: number;
}

export function addHistory(program: Command): void {
  addCommand(program, "list", "list runs, newest first", [
    toggle("--active", "only runs that have not ended"),
    valued("--node <name>", "only runs of this node", nodeName),
    valued("--by <name>", "only runs that this person started or last resumed", filled),
    new Option("--search <text>", "only runs that mention this"),
    valued("--limit <count>", "at most this many", integer(1)).default(50),
    outputOption("json"),
  ]).action((flags: ListFlags) =>
    withClient(flags, async (client) => {
      const { search, by, node, active, limit } = flags;
      const drains = await client.listRuns({ search, by, node, active, limit });
      if (flags.output) printJson({ drains });
      else if (drains.length) print(runsLines(drains));
      else tell(["No runs found."]);
    }),
  );

  addCommand(program, "show <run>", "show a run, with what was predicted beside what happened", [
    outputOption("json", "markdown"),
  ]).action((id: string, flags: CommandFlags & OutputFlags) =>
    withClient(flags, async (client) => {
      if (flags.output) return printDocument(await client.exportRun(id, flags.output));
      const run = await client.getRun(id);
      print(runLines(run, Date.now()));
      if (!hasEnded(run.state)) print(run.pods.flatMap((pod) => stuckLines(run.id, pod, hintFor(flags))));
    }),
  );
}
