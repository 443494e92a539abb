import envPaths from "env-paths";
import { setTimeout as sleep } from "node:timers/promises";
import type { Readable } from "node:stream";
import { join } from "node:path";
import { EventEmitter } from "node:events";
import { messageOf } from "@/lib/api/errors";
import type { PlanProgress } from "@/lib/api/preview";
import type { DrainRequest } from "@/lib/api/runs";
import type { Run } from "@/lib/drain/run";
import type { Connection } from "@/lib/kube/connection";
import { copyOfJournal } from "@/lib/runs/backup";
import type { Cluster } from "@/lib/runs/cluster";
import type { RunRecord } from "@/lib/runs/journal";
import type { Entry } from "@/lib/runs/journal-entries";
import { announce } from "@/lib/runs/node-events";
import { Notifier, type Webhook } from "@/lib/runs/notifier";
import type { PrometheusSettings } from "@/lib/runs/prometheus";
import type { RunnerSetup } from "@/lib/runs/runner";
import { Runs } from "@/lib/runs/runs";
import type { Clusters, ClusterSettings } from "./clusters";

export interface Settings extends ClusterSettings {
  dataDir?: string;
  readOnly?: boolean;
  /** A server removes runs that ended longer ago. */
  keepHistorySeconds?: number;
  ownerLabel?: string;
  /** Sluice's own pod, as `namespace/name`. */
  ownPod?: string;
  notify?: Webhook;
  prometheus?: PrometheusSettings;
  log?: { warn(message: string): void };
}

const JOURNALS = { live: "journal.db", snapshot: "rehearsals.db", sample: "sample.db" };

/** Rehearsals have their own files, and never see a real run. */
export const journalPath = (dataDir: string | undefined, kind: Clusters["kind"]): string =>
  join(dataDir ?? envPaths("sluice", { suffix: "" }).data, JOURNALS[kind]);

/** What lives as long as the process: the clusters, the journal and the runs in progress. */
export class Sluice {
  readonly activity = new EventEmitter<{
    event: [run: Run, entry: Entry];
    removed: [run: string];
    preview: [seconds: number];
  }>();
  /** The rolls that are being planned, by the name that their caller tracks them under. */
  readonly planning = new Map<string, PlanProgress>();
  private readonly closing = new AbortController();
  private readonly announcing = new Set<Promise<void>>();
  private readonly notifier?: Notifier;
  private openedRuns?: Runs;
  private lastWarning?: string;

  constructor(
    readonly settings: Settings,
    readonly clusters: Clusters,
    private readonly reviewer: (sluice: Sluice, cluster: Cluster) => RunnerSetup["review"],
  ) {
    this.notifier = settings.notify && new Notifier(settings.notify, (...parts) => this.onUndelivered(...parts));
  }

  get sample(): boolean {
    return this.clusters.kind === "sample";
  }

  get closed(): AbortSignal {
    return this.closing.signal;
  }

  /** Opened on first use, so a preview writes nothing. */
  get runs(): Runs {
    this.closed.throwIfAborted();
    const { dataDir, ownPod } = this.settings;
    return (this.openedRuns ??= new Runs(journalPath(dataDir, this.clusters.kind), {
      ownPod,
      prometheus: this.settings.prometheus,
      review: (cluster) => this.reviewer(this, cluster),
      onEntry: (...parts) => this.onEntry(...parts),
      onError: (error) => this.warn(messageOf(error)),
    }));
  }

  /** Here, and not in an operation, since Next's bundle cannot load SQLite. */
  copyOfJournal(): Promise<Readable> {
    return copyOfJournal(journalPath(this.settings.dataDir, this.clusters.kind));
  }

  cluster(context?: string): Promise<Cluster> {
    return this.clusters.open(context);
  }

  connection(context?: string): Connection | undefined {
    return this.clusters.connection(context);
  }

  isReady(): boolean {
    return this.clusters.peek() !== undefined;
  }

  gauges(): { context: string; cacheAgeSeconds: number; blockedPods: number; activeRuns: number }[] {
    const active = this.openedRuns?.active() ?? [];
    return this.clusters.opened.map((cluster) => {
      const runs = active.filter((each) => each.cluster === cluster);
      return {
        context: cluster.context,
        cacheAgeSeconds: Math.max(0, Date.now() - cluster.health.syncedAt) / 1000,
        blockedPods: runs.flatMap(({ run }) => [...run.open].filter((pod) => pod.wait?.stuck)).length,
        activeRuns: runs.length,
      };
    });
  }

  /** For a start that nobody attends. */
  notifyRefusal(request: DrainRequest, by: string, context: string | undefined, message: string): void {
    this.notifier?.refused(request, by, context ?? this.clusters.current, message);
  }

  async close(): Promise<void> {
    if (this.closed.aborted) return;
    this.closing.abort();
    this.openedRuns?.stop();
    const announced = Promise.race([Promise.all(this.announcing), sleep(2000, undefined, { ref: false })]);
    await Promise.all([announced, this.notifier?.close()]);
    this.openedRuns?.close();
    this.clusters.close();
  }

  private onEntry(entry: Entry, run: Run, record: RunRecord, cluster: Cluster | undefined): void {
    this.activity.emit("event", run, entry);
    this.notifier?.notice(entry, run, record.server ? record.context : `${record.context} (rehearsal)`);
    if (!cluster?.connection) return;
    const announced = announce(cluster.connection, entry, run).finally(() => this.announcing.delete(announced));
    this.announcing.add(announced);
  }

  /** Also called while closing. */
  private onUndelivered(message: string, run?: string): void {
    const { openedRuns: runs, settings } = this;
    settings.log?.warn(message);
    try {
      if (run) runs?.log(runs.record(run)).append(() => [{ type: "notification-failed", message }]);
    } catch (error) {
      this.warn(messageOf(error));
    }
  }

  /** Leaves out a repeat of the last warning. */
  warn(message: string): void {
    if (this.closed.aborted || message === this.lastWarning) return;
    this.lastWarning = message;
    this.settings.log?.warn(message);
  }
}
