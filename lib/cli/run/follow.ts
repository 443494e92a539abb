import { isSluiceError } from "@/lib/api/errors";
import { hasEnded, type RunView } from "@/lib/api/runs";
import { getRun, watchRun } from "@/lib/operations/history";
import { pauseRun } from "@/lib/operations/steer";
import { tell } from "../terminal/output";
import { isInteractive } from "../terminal/prompt";
import { findingLines } from "../views/findings";
import { stateLine } from "../views/runs";
import { maintenanceLines, waysOnLines } from "../views/ways-on";
import type { Following } from "./following";
import { Maintenance } from "./maintenance";
import { askAboutMaintenance, askAboutPause } from "./questions";
import { Reporter } from "./reporter";

const EXIT_FOR_END = { succeeded: 0, degraded: 2, failed: 1, cancelled: 1 };

/** Attends to a run until it ends or has to be left, and returns the exit code. Events up to `after` are not printed. */
export async function follow(following: Following, after = 0): Promise<number> {
  const { scope, id, hint, exec } = following;
  const over = new AbortController();
  const reporter = await Reporter.open(following, after, over.signal);
  try {
    await attend(following, reporter);
    const run = await getRun(scope, id);
    await reporter.catchUp(run);
    reporter.hideProgress();
    if (run.state === "succeeded") reporter.say(["", stateLine(run)]);
    else if (hasEnded(run.state)) tell(["", stateLine(run)]);
    else {
      const why = run.state === "paused" ? stateLine(run) : "Stopped; the run can be resumed.";
      tell(["", ...findingLines(run.unaccepted), why, ...waysOnLines(run, hint, exec)]);
    }
    return hasEnded(run.state) ? EXIT_FOR_END[run.state] : 1;
  } finally {
    reporter.hideProgress();
    over.abort();
  }
}

async function attend(following: Following, reporter: Reporter): Promise<void> {
  const { scope, id, stop, hint, exec } = following;
  const broken = new AbortController();
  const maintenance = new Maintenance(following, (error) => broken.abort(error));
  for await (const _ of await watchRun(scope, id, AbortSignal.any([stop, broken.signal]))) {
    const run = await getRun(scope, id);
    await reporter.catchUp(run);
    if (stop.aborted || hasEnded(run.state)) break;

    // Whoever pauses a run from elsewhere will resume it from there, so only a pause of its own is acted on.
    if (run.state === "paused" && !run.pausedBy) {
      reporter.hideProgress();
      if (!isInteractive()) break;
      await maintenance.finished();
      tell(["", ...findingLines(run.unaccepted), stateLine(run)]);
      if (await askAboutPause(following, run)) continue;
      break;
    }
    for (const node of maintenance.due(run)) {
      reporter.say(exec ? [`Running the command for ${node}.`] : maintenanceLines(id, node, hint));
      if (exec) maintenance.begin(exec, node);
    }
    const waiting = !exec && isInteractive() && awaitingPerson(run);
    if (waiting || maintenance.busy) reporter.hideProgress();
    else reporter.showProgress(run);
    if (waiting) await askAboutMaintenance(following, waiting);
  }
  reporter.hideProgress();
  // Before the wait for --exec, which may take its time to stop.
  if (stop.reason === "SIGINT") await pauseRun(scope, id).catch(unlessOver);
  await maintenance.finished();
  broken.signal.throwIfAborted();
}

/** A run that is ending cannot be paused, and need not be. */
function unlessOver(error: unknown): void {
  if (!isSluiceError(error) || error.code !== "conflict") throw error;
}

/** A question hides the progress, so it waits until no node is draining. */
const awaitingPerson = ({ state, nodes }: RunView): string | undefined =>
  state === "running" && nodes.every(({ phase }) => phase !== "draining")
    ? nodes.find(({ phase }) => phase === "maintenance")?.name
    : undefined;
