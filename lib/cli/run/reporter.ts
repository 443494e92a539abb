import type { RunEventView, RunView } from "@/lib/api/runs";
import type { LiveBlock } from "../terminal/live-block";
import { isTerminal, print, printDocument, tell, warn } from "../terminal/output";
import type { Line } from "../terminal/text";
import { eventLines } from "../views/events";
import { progressLines } from "../views/progress";
import { acceptedLines, runTitle } from "../views/runs";
import { stuckLines } from "../views/ways-on";
import type { Following } from "./following";

/** Prints a run's events, and under them, on a terminal, its progress. */
export class Reporter {
  private readonly said = new Set<string>();
  /** The run as it was last seen. */
  last?: RunView;

  private constructor(
    private readonly following: Following,
    private readonly events: AsyncIterator<RunEventView>,
    private printed: number,
    private readonly block?: LiveBlock,
  ) {}

  /** Events up to `after` are not printed. */
  static async open(following: Following, after: number, signal: AbortSignal): Promise<Reporter> {
    const events = await following.client.runEvents(following.id, after, signal);
    // Its Unicode tables are slow to load, which only a terminal should pay for.
    const live = !following.json && isTerminal(process.stdout) ? await import("../terminal/live-block") : undefined;
    return new Reporter(following, events[Symbol.asyncIterator](), after, live && new live.LiveBlock());
  }

  /** Prints the events that led to this state of the run. */
  async catchUp(run: RunView): Promise<void> {
    const { last } = this;
    this.last = run;
    if (!last) this.say([runTitle(run), ...acceptedLines(run)]);
    // No event can say that the run has lost its process.
    else if (last.attended && !run.attended && !run.endedAt) {
      this.hideProgress();
      warn(run.message);
    }
    while (this.printed < run.lastEventId) {
      const next = await this.events.next();
      if (next.done) break;
      const event = next.value;
      this.printed = event.id;
      if (this.following.json) printDocument(JSON.stringify(event));
      else if (event.type !== "pod-waiting" || this.isFirst(event.text))
        this.say(eventLines(event, { roll: run.options.roll, live: this.block !== undefined }));
    }
    for (const pod of run.endedAt ? [] : run.pods) {
      const lines = stuckLines(run.id, pod, this.following.hint);
      // One pod stands for its workload here; `sluice show` has them all.
      if (lines.length && this.isFirst(pod.workload.uid)) this.say(lines);
    }
  }

  private isFirst(subject: string): boolean {
    return this.said.size < this.said.add(subject).size;
  }

  /** With -o json, stdout holds nothing but events. */
  say(lines: Line[]): void {
    if (!lines.length) return;
    this.hideProgress();
    (this.following.json ? tell : print)(lines);
  }

  showProgress(run: RunView): void {
    this.block?.show(() => progressLines(run, Date.now()));
  }

  hideProgress(): void {
    this.block?.clear();
  }
}
