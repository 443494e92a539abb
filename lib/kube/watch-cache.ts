import { isSluiceError } from "@/lib/api/errors";
import type { Kind } from "@/lib/cluster/objects";
import { ClusterState } from "@/lib/cluster/state";
import { CustomObjects } from "./cache/custom-objects";
import { Reflector } from "./cache/reflector";
import { hasShortWatch, TIMING, type Timing } from "./cache/timing";
import type { Connection } from "./connection";
import { unlessAborted } from "./http/abort";
import { NoAnswer } from "./http/failures";
import { RESOURCES } from "./objects/resources";
import { httpStatusOf } from "./status-error";

export interface Health {
  stale: boolean;
  reason: string | null;
  /** When the state was last known to be current. */
  syncedAt: number;
}

interface Options {
  chunkSize?: number;
  /** Gives up the start. It has no effect afterwards. */
  signal?: AbortSignal;
  timing?: Partial<Timing>;
}

const ATTEMPTS_AT_START = 4;

/** A cluster's state, kept current by one watch per kind. */
export class WatchCache {
  readonly state = new ClusterState();
  private readonly reflectors: Reflector[];
  private readonly custom: CustomObjects;
  private readonly listeners = new Set<(health: Health) => void>();
  private readonly timing: Timing;
  private readonly ticker: NodeJS.Timeout;
  private tickedAt = Date.now();
  private stoppedAt?: number;
  private announced = "";
  private failStart?: (error: unknown) => void;

  /** Resolves once the state is filled. Rejects if the cluster is out of reach or nodes or pods are forbidden. */
  static async start(connection: Connection, options: Options = {}): Promise<WatchCache> {
    const cache = new WatchCache(connection, options);
    const filled = new Promise<void>((resolve, reject) => {
      cache.failStart = reject;
      cache.onHealth(({ stale }) => stale || resolve());
    }).then(() => cache.custom.settled());
    for (const reflector of cache.reflectors) void reflector.run();
    try {
      await (options.signal ? unlessAborted(filled, options.signal) : filled);
    } catch (error) {
      cache.stop();
      throw error;
    }
    cache.failStart = undefined;
    cache.listeners.clear();
    return cache;
  }

  private constructor(connection: Connection, { chunkSize, timing }: Options) {
    this.timing = { ...TIMING, ...timing };
    const surroundings = {
      connection,
      chunkSize,
      state: this.state,
      timing: this.timing,
      onChange: () => this.announce(),
      onFailure: (error: unknown, failures: number) => this.handleFailure(error, failures),
    };
    this.reflectors = RESOURCES.map((resource) => new Reflector(resource, surroundings));
    this.custom = new CustomObjects(surroundings);
    this.ticker = setInterval(() => this.announce(), this.timing.tickMs).unref();
  }

  /** After a sleep, whoever asks first may do so before any timer has fired. */
  get health(): Health {
    if (this.stoppedAt) return { stale: true, reason: "The cluster is no longer watched.", syncedAt: this.stoppedAt };
    this.checkClock();
    const behind = this.reflectors.flatMap((reflector) => reflector.behind ?? []);
    // A long watch is silent for a minute even when all is well, so the short ones date an outage that they share.
    const short = this.reflectors.flatMap(({ resource, behind }) => (hasShortWatch(resource) && behind) || []);
    const syncedAt = Math.min(Date.now(), ...(short.length > 0 ? short : behind).map(({ since }) => since));
    return { stale: behind.length > 0, reason: behind[0]?.reason ?? null, syncedAt };
  }

  /** Calls back when staleness, its reason or the state's gaps change, and returns the way to stop. */
  onHealth(listener: (health: Health) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Lists one kind, or all, again. The cache is stale until then. */
  resync(kind?: Kind): void {
    for (const reflector of this.reflectors) {
      if (!kind || reflector.resource.kind === kind) reflector.relist("The cluster is being listed again.");
    }
  }

  stop(): void {
    this.stoppedAt ??= this.health.syncedAt;
    clearInterval(this.ticker);
    this.custom.stop();
    for (const reflector of this.reflectors) reflector.stop();
  }

  private checkClock(): void {
    const last = this.tickedAt;
    this.tickedAt = Date.now();
    const elapsed = this.tickedAt - last;
    const { tickMs, clockJumpMs } = this.timing;
    if (elapsed > -clockJumpMs && elapsed < tickMs + clockJumpMs) return;
    const reason = "This machine slept or its clock was set, so the cluster is being listed again.";
    for (const reflector of this.reflectors) reflector.relist(reason, last);
    this.custom.relist(reason);
  }

  private handleFailure(error: unknown, failures: number): void {
    if (this.failStart && (failures >= ATTEMPTS_AT_START || !this.mayPass(error))) this.failStart(error);
    // The long watches share the silent one's path, and would take a minute to notice.
    if (error instanceof NoAnswer) for (const reflector of this.reflectors) reflector.reconnect(error.message);
  }

  /** Whether a failure during the start is worth another attempt. */
  private mayPass(error: unknown): boolean {
    if (!isSluiceError(error) || error.code !== "unreachable") return false;
    const status = httpStatusOf(error);
    if (status !== undefined) return status === 410 || status === 429 || status >= 500;
    return !(error instanceof NoAnswer) || this.reflectors.some(({ behind }) => !behind);
  }

  private announce(): void {
    const health = this.health;
    this.state.currentAt = health.syncedAt;
    const news = JSON.stringify([health.reason, ...this.state.gaps]);
    if (news === this.announced) return;
    this.announced = news;
    for (const listener of this.listeners) listener(health);
  }
}
