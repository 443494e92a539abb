import type { Command } from "commander";
import { count } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import type { RunView } from "@/lib/api/runs";
import { getRun, watchRun } from "@/lib/operations/history";
import { cancelRun, pauseRun, resumeRun } from "@/lib/operations/steer";
import { addCommand, withSluice } from "../command";
import { notifyOptions, predictionOptions, type ClusterFlags } from "../flags/cluster";
import { outputOption, toggle, type OutputFlags } from "../flags/values";
import { follow } from "../run/follow";
import { hintFor } from "../run/hints";
import { idsOf } from "../run/start";
import { stopSignal } from "../signals";
import { print, tell } from "../terminal/output";
import { requireConsent } from "../terminal/prompt";
import { findingLines } from "../views/findings";
import { stateLine } from "../views/runs";
import { waysOnLines } from "../views/ways-on";
import { execOption, RUN_HELP } from "./drain";

interface ResumeFlags extends ClusterFlags, OutputFlags {
  yes?: boolean;
  exec?: string;
}

export function addSteering(program: Command): void {
  addCommand(program, "pause <run>", "stop evicting; nodes stay cordoned", []).action(pause);
  addCommand(program, "resume <run>", "go on with a paused or interrupted run", [
    toggle("-y, --yes", "accept the findings that paused it"),
    outputOption("json"),
    execOption(),
    ...notifyOptions(),
    ...predictionOptions(),
  ])
    .addHelpText("after", RUN_HELP)
    .action(resume);
  addCommand(program, "cancel <run>", "end a run and uncordon the nodes that it cordoned", notifyOptions()).action(
    cancel,
  );
}

const pause = (id: string, flags: ClusterFlags): Promise<void> =>
  withSluice(flags, async (scope) => {
    await pauseRun(scope, id);
    const run = await getRun(scope, id);
    print([stateLine(run), ...waysOnLines(run, hintFor(flags), undefined)]);
  });

const resume = (id: string, flags: ResumeFlags): Promise<void> =>
  withSluice(flags, async (scope) => {
    const { exec, yes } = flags;
    const { options, unaccepted, lastEventId } = await getRun(scope, id);
    if (exec && !options.roll) throw new SluiceError("invalid", `Run ${id} is not a roll; resume it without --exec.`);
    if (unaccepted.length && !yes) {
      tell(findingLines(unaccepted));
      await requireConsent(`accept ${count(unaccepted.length, "new finding")}`);
    }
    await resumeRun(scope, id, idsOf(unaccepted));
    return follow(
      { scope, id, json: flags.output === "json", exec, hint: hintFor(flags), stop: stopSignal() },
      lastEventId,
    );
  });

const cancel = (id: string, flags: ClusterFlags): Promise<void> =>
  withSluice(flags, async (scope) => {
    await cancelRun(scope, id);
    // This process may be the one that has to uncordon, so it stays until the run has ended.
    let run: RunView | undefined;
    for await (run of await watchRun(scope, id, new AbortController().signal));
    if (run) print([stateLine(run)]);
  });
