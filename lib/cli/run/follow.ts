import { hasEnded, type RunNode, type RunView } from "@/lib/api/runs";
import { tell } from "../terminal/output";
import { isInteractive } from "../terminal/prompt";
import { findingLines } from "../views/findings";
import { stateLine } from "../views/runs";
import { maintenanceLines, waysOnLines } from "../views/ways-on";
import { Attendant } from "./attendant";
import type { Following } from "./following";
import { Maintenance, unlessOvertaken } from "./maintenance";
import { askAboutMaintenance, askAboutPause } from "./questions";
import { Reporter } from "./reporter";

const EXIT_FOR_END = { succeeded: 0, degraded: 2, failed: 1, cancelled: 1 };

interface Beginning {
  /** Events up to this one are not printed. */
  after?: number;
  /** Sets the run going, once it is certain that no other client runs its maintenance. */
  resume?(): Promise<void>;
}

/** Attends to a run until it ends or has to be left, and returns the exit code. */
export async function follow(following: Following, { after = 0, resume }: Beginning = {}): Promise<number> {
  const attendant = new Attendant(following);
  try {
    if (following.exec) await attendant.arrive();
    await resume?.();
    return await report(following, attendant, after);
  } finally {
    await attendant.leave();
  }
}

async function report(following: Following, attendant: Attendant, after: number): Promise<number> {
  const { client, id, hint, exec } = following;
  const over = new AbortController();
  const reporter = await Reporter.open(following, after, over.signal);
  try {
    const hasFailed = await attend(following, attendant, reporter);
    const run = await client.getRun(id);
    await reporter.catchUp(run);
    reporter.hideProgress();
    if (run.state === "succeeded") reporter.say(["", stateLine(run)]);
    else if (hasEnded(run.state)) tell(["", stateLine(run)]);
    else {
      const why = run.state === "paused" ? stateLine(run) : unfinished(following);
      tell(["", ...findingLines(run.unaccepted), why, ...waysOnLines(run, hint, exec)]);
    }
    return hasEnded(run.state) && !hasFailed ? EXIT_FOR_END[run.state] : 1;
  } catch (error) {
    // Whatever has failed, a full disk or the network, the person has to know what is left behind.
    reporter.hideProgress();
    const run = reporter.last;
    if (run && !hasEnded(run.state)) tell(["", unfinished(following), ...waysOnLines(run, hint, exec)]);
    throw error;
  } finally {
    reporter.hideProgress();
    over.abort();
  }
}

const unfinished = ({ client }: Following): string =>
  client.remote ? "No longer following; the run stays with the server." : "Stopped; the run can be resumed.";

/** Says whether a command of this process has failed without the run pausing for it. */
async function attend(following: Following, attendant: Attendant, reporter: Reporter): Promise<boolean> {
  const { client, id, stop, hint, exec } = following;
  const broken = new AbortController();
  const say = (line: string): void => reporter.say([line]);
  const maintenance = new Maintenance(following, attendant.holder, say, (error) => broken.abort(error));
  const announced = new Set<string>();
  for await (const _ of await client.watchRun(id, AbortSignal.any([stop, broken.signal]))) {
    const run = await client.getRun(id);
    await reporter.catchUp(run);
    if (stop.aborted || hasEnded(run.state)) break;

    // Whoever pauses a run from elsewhere will resume it from there, so only a pause of its own is acted on.
    if (run.state === "paused" && !run.pausedBy) {
      reporter.hideProgress();
      if (maintenance.busy) {
        tell(["", stateLine(run), "Waiting for the command to end, so that its exit status is recorded."]);
        // Someone may resume or cancel the run meanwhile.
        await maintenance.finished();
        continue;
      }
      if (!isInteractive()) break;
      tell(["", ...findingLines(run.unaccepted), stateLine(run)]);
      if (await askAboutPause(following, run)) continue;
      break;
    }
    if (exec) maintenance.attendTo(run, exec);
    const isByHand = !exec && !run.options.jobFrom;
    for (const { name, phase, phaseAt } of !isByHand || run.state !== "running" ? [] : run.nodes) {
      const isNew = phase === "maintenance" && announced.size < announced.add(`${name} ${phaseAt}`).size;
      if (isNew) reporter.say(maintenanceLines(id, name, hint));
    }
    const waiting = isByHand && isInteractive() && awaitingPerson(run);
    if (waiting || maintenance.busy) reporter.hideProgress();
    else reporter.showProgress(run);
    if (waiting) await askAboutMaintenance(following, waiting);
  }
  reporter.hideProgress();
  // Before the wait for --exec, which may take its time to stop.
  if (stop.reason === "SIGINT")
    await client
      .pauseRun(id)
      .catch(unlessOvertaken)
      .catch((error: unknown) => broken.abort(error));
  await maintenance.finished();
  broken.signal.throwIfAborted();
  return maintenance.failedUnheeded;
}

/** A question hides the progress, so it waits until no node is draining. */
const awaitingPerson = ({ state, nodes }: RunView): RunNode | undefined =>
  state === "running" && nodes.every(({ phase }) => phase !== "draining")
    ? nodes.find(({ phase, execBegun }) => phase === "maintenance" && !execBegun?.attended)
    : undefined;
