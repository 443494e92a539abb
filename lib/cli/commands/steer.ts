import type { Command } from "commander";
import { count } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import type { RunView } from "@/lib/api/runs";
import type { Client } from "../client/client";
import { addCommand, withClient, type CommandFlags } from "../command";
import { notifyOptions, predictionOptions } from "../flags/cluster";
import { filled, outputOption, toggle, valued, type OutputFlags } from "../flags/values";
import { follow } from "../run/follow";
import { hintFor } from "../run/hints";
import { unlessOvertaken } from "../run/maintenance";
import { keepsCordoned } from "../run/questions";
import { idsOf } from "../run/start";
import { stopSignal } from "../signals";
import { print, tell } from "../terminal/output";
import { requireConsent } from "../terminal/prompt";
import { findingLines } from "../views/findings";
import { runsLines, stateLine } from "../views/runs";
import { waysOnLines } from "../views/ways-on";
import { execOptions, RUN_HELP } from "./drain";

interface ResumeFlags extends CommandFlags, OutputFlags {
  yes?: boolean;
  exec?: string;
  keepOutput?: boolean;
}

interface CancelFlags extends CommandFlags {
  by?: string;
  keepCordoned?: boolean;
  uncordonAll?: boolean;
  yes?: boolean;
}

export function addSteering(program: Command): void {
  addCommand(program, "pause <run>", "stop evicting; nodes stay cordoned", []).action(pause);
  addCommand(program, "resume <run>", "go on with a paused or interrupted run", [
    toggle("-y, --yes", "accept the findings that paused it"),
    outputOption("json"),
    ...execOptions(),
    ...notifyOptions(),
    ...predictionOptions(),
  ])
    .addHelpText("after", RUN_HELP)
    .action(resume);
  addCommand(program, "cancel [run]", "end a run and uncordon the nodes that it cordoned", [
    toggle("--keep-cordoned", "leave cordoned the nodes that are in maintenance, or not proven healthy since"),
    toggle("--uncordon-all", "also uncordon those that have failed their maintenance or a gate").conflicts(
      "keepCordoned",
    ),
    valued("--by <name>", "every unfinished run of this person instead", filled),
    toggle("-y, --yes", "do not ask"),
    ...notifyOptions(),
  ]).action(cancel);
}

const pause = (id: string, flags: CommandFlags): Promise<void> =>
  withClient(flags, async (client) => {
    await client.pauseRun(id);
    const run = await client.getRun(id);
    print([stateLine(run), ...waysOnLines(run, hintFor(flags), undefined)]);
  });

const resume = (id: string, flags: ResumeFlags): Promise<void> =>
  withClient(flags, async (client) => {
    const { exec, keepOutput, yes } = flags;
    const { options, unaccepted, lastEventId } = await client.getRun(id);
    if (exec && !options.roll) throw new SluiceError("invalid", `Run ${id} is not a roll; resume it without --exec.`);
    if (unaccepted.length && !yes) {
      tell(findingLines(unaccepted));
      await requireConsent(`accept ${count(unaccepted.length, "new finding")}`);
    }
    return follow(
      { client, id, json: flags.output === "json", exec, keepOutput, hint: hintFor(flags), stop: stopSignal() },
      { after: lastEventId, resume: () => client.resumeRun(id, idsOf(unaccepted)) },
    );
  });

async function cancel(id: string | undefined, flags: CancelFlags): Promise<void> {
  if (!id === !flags.by) throw new SluiceError("invalid", "Name one run to cancel, or a person with --by.");
  await withClient(flags, async (client) => {
    for (const each of id ? [id] : await unfinishedRunsOf(client, flags)) {
      const keepCordoned = await keepsCordoned(await client.getRun(each), flags);
      await client.cancelRun(each, { keepCordoned }).catch(id ? undefined : unlessOvertaken);
      // This process may be the one that has to uncordon, so it stays until the run has ended.
      let run: RunView | undefined;
      for await (run of await client.watchRun(each, new AbortController().signal));
      if (run) print([stateLine(run)]);
    }
  });
}

async function unfinishedRunsOf(client: Client, { by, yes }: CancelFlags): Promise<string[]> {
  const runs = await client.listRuns({ by, active: true, limit: Number.MAX_SAFE_INTEGER });
  tell(runs.length > 0 ? runsLines(runs) : [`No unfinished run is by ${by}; "sluice list --active" shows the names.`]);
  if (runs.length > 0 && !yes) await requireConsent(`cancel ${count(runs.length, "run")}`);
  return runs.map((run) => run.id);
}
