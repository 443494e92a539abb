import { existsSync, statSync } from "node:fs";
import { SluiceError } from "@/lib/api/errors";
import { hasEnded, type RunSummary } from "@/lib/api/runs";
import type { RunEvent } from "@/lib/drain/events";
import type { Run } from "@/lib/drain/run";
import type { Cluster } from "./cluster";
import { storageError } from "./database";
import { Journal, type RunRecord } from "./journal";
import type { Entry } from "./journal-entries";
import { HEARTBEAT_MS } from "./owner";
import { RunLog } from "./run-log";
import { Runner, type RunnerSetup } from "./runner";
import { summaryOf } from "./view";

/** After this long away, the cluster and the people may have moved on, so a run does not go on by itself. */
const AWAY_MS = 5 * 60_000;

export interface RunHooks {
  ownPod?: string;
  prometheus?: RunnerSetup["prometheus"];
  review(cluster: Cluster): RunnerSetup["review"];
  /** Called for what this process writes, so each event is announced once. */
  onEntry(entry: Entry, run: Run, record: RunRecord, cluster: Cluster | undefined): void;
  onError(error: unknown): void;
}

/** The runs of one journal, and the runners of those that this process carries out. */
export class Runs {
  readonly journal: Journal;
  private readonly logs = new Map<string, RunLog>();
  private readonly endedSummaries = new Map<string, RunSummary>();
  private readonly working = new Map<string, { runner: Runner; cluster: Cluster }>();
  private readonly heart: NodeJS.Timeout;

  constructor(
    path: string,
    private readonly hooks: RunHooks,
  ) {
    if (existsSync(path) && statSync(path).size === 0) {
      hooks.onError(
        `The journal ${path} is an empty file, so the history starts afresh. If it had runs, restore a backup, and look for nodes that they left cordoned.`,
      );
    }
    this.journal = new Journal(path);
    this.heart = setInterval(() => this.beat(false), HEARTBEAT_MS).unref();
  }

  record(id: string): RunRecord {
    const record = this.journal.record(id);
    if (!record)
      throw new SluiceError(
        "not-found",
        `There is no run ${id}: "sluice list" shows those of this data directory, and with --server those of a shared server.`,
      );
    return record;
  }

  /** Up to date. Only unfinished runs are kept in memory. */
  log(record: RunRecord): RunLog {
    const { id } = record;
    const announce = (entry: Entry, run: Run): void =>
      this.hooks.onEntry(entry, run, record, this.working.get(id)?.cluster);
    const log = this.logs.get(id) ?? new RunLog(this.journal, id, announce);
    if (hasEnded(log.refresh().state)) this.logs.delete(id);
    else this.logs.set(id, log);
    return log;
  }

  summary(record: RunRecord): RunSummary {
    const summary = this.endedSummaries.get(record.id) ?? summaryOf(this.log(record), record);
    if (hasEnded(summary.state)) this.endedSummaries.set(record.id, summary);
    return summary;
  }

  /** The runs that this process carries out, with their clusters. */
  active(): { run: Run; cluster: Cluster }[] {
    return [...this.working].map(([id, { cluster }]) => ({ run: this.log(this.record(id)).run, cluster }));
  }

  /** Carries out a run that this process owns. */
  work(record: RunRecord, cluster: Cluster): void {
    const { id } = record;
    this.working.get(id)?.runner.stop();
    const runner = new Runner({
      log: this.log(record),
      cluster,
      boundTo: record.cluster,
      beside: () => this.beside(record),
      review: this.hooks.review(cluster),
      prometheus: this.hooks.prometheus,
      onError: this.hooks.onError,
      onStop: () => {
        this.working.delete(id);
        this.logs.delete(id);
      },
    });
    this.working.set(id, { runner, cluster });
  }

  /** Picks up a run unless a live process has it. One that no person has `asked` for comes back paused after long. */
  adopt(record: RunRecord, cluster: Cluster, asked: boolean): void {
    const log = this.log(record);
    // With a lost plan, only the names are known. Cancelling releases no node but those that carry this run's claim.
    for (const node of log.run.nodes.values()) node.uid ||= cluster.state.get("Node", node.name)?.uid ?? "";
    const entries = log.append((run) => {
      const { attended, seenAt } = this.record(record.id);
      if (attended || hasEnded(run.state)) return [];
      this.journal.own(record.id);
      const events: RunEvent[] = [{ type: "interrupted", ownPod: this.hooks.ownPod, since: seenAt }];
      if (!asked && !run.ending && run.state !== "paused" && Date.now() - seenAt > AWAY_MS) {
        events.push({
          type: "paused",
          message: "Sluice was away for more than five minutes. Look at the cluster, then resume or cancel.",
        });
      }
      return events;
    });
    if (entries.length > 0) this.work(record, cluster);
  }

  /** Removes the runs that ended before this time, and returns their ids. */
  removeEnded(before: number): string[] {
    const ids = this.journal.removeEnded(before);
    for (const id of ids) this.endedSummaries.delete(id);
    return ids;
  }

  /** Leaves its runs for another process, and the journal open. */
  stop(): void {
    clearInterval(this.heart);
    this.beat(true);
    for (const { runner } of this.working.values()) runner.stop();
  }

  close(): void {
    this.stop();
    this.journal.close();
  }

  /** The other runs that are at work on its cluster, in whichever process. */
  private beside({ id, cluster }: RunRecord): RunLog[] {
    return this.journal
      .unfinished()
      .filter((other) => other.id !== id && other.cluster === cluster && other.state === "running" && other.attended)
      .map((other) => this.log(other));
  }

  private beat(leaving: boolean): void {
    if (this.working.size === 0) return;
    try {
      this.journal.heartbeat(leaving);
    } catch (error) {
      this.hooks.onError(storageError(this.journal.path, error));
    }
  }
}
