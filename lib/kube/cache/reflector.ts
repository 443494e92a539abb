import { isDeepStrictEqual } from "node:util";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, SluiceError } from "@/lib/api/errors";
import type { ClusterObject } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import type { Connection } from "../connection";
import { isNotServed } from "../discovery";
import { NoAnswer } from "../http/failures";
import { isEssential, listPages } from "../list";
import { listConverter, type Converter } from "../objects/replicas";
import type { Resource } from "../objects/resource";
import { httpStatusOf, isStatusError } from "../status-error";
import { yieldIfBusy } from "../time-slice";
import { backoffMs, watchSeconds, type Timing } from "./timing";
import { Expired, watch, type WatchEvent } from "./watch";

export interface Surroundings {
  connection: Connection;
  state: ClusterState;
  chunkSize?: number;
  timing: Timing;
  onChange(): void;
  onFailure(error: unknown, failures: number): void;
}

/** After this many failures in a row a refusal is believed, and a watch is not worth resuming. */
const PERSISTENT = 4;

/** Keeps one kind in the state current: a list, then watches from where it left off. */
export class Reflector {
  /** Why the state may be behind, and when it last was not. */
  behind?: { reason: string; since: number };
  private resourceVersion?: string;
  /** When its watch last showed that it is alive. */
  private heardAt = Date.now();
  private attempt = new AbortController();
  private failures = 0;
  private lastStatus?: number;
  private isReadable = false;
  private isStopped = false;

  constructor(
    readonly resource: Resource,
    private readonly surroundings: Surroundings,
  ) {
    this.behind = { reason: `The ${resource.plural} are being listed.`, since: Date.now() };
  }

  async run(): Promise<void> {
    while (!this.isStopped) {
      const { signal } = (this.attempt = new AbortController());
      try {
        await this.follow(signal);
      } catch (error) {
        const isGone = httpStatusOf(error) === 404 && (await this.isGone(error, signal));
        if (!signal.aborted) await sleep(this.recover(error, isGone), undefined, { signal }).catch(() => undefined);
      }
    }
  }

  relist(reason: string, since = Date.now()): void {
    this.resourceVersion = undefined;
    this.attempt.abort();
    this.fallBehind(reason, since);
  }

  /** Replaces a watch that is open, and perhaps dead. */
  reconnect(reason: string): void {
    if (this.behind || !this.isReadable) return;
    this.attempt.abort();
    this.fallBehind(reason, this.heardAt);
  }

  stop(): void {
    this.isStopped = true;
    this.attempt.abort();
  }

  private async follow(signal: AbortSignal): Promise<void> {
    const { connection, timing } = this.surroundings;
    const isResuming = this.resourceVersion !== undefined;
    const listedAt = performance.now();
    const resourceVersion = this.resourceVersion ?? (await this.list(signal));
    signal.throwIfAborted();
    this.resourceVersion = resourceVersion;

    const began = performance.now();
    const wasSteady = (): boolean => !this.behind && performance.now() - began > timing.steadyMs;
    // A watch first replays what happened during the outage or the list, or says that it cannot.
    const settleMs = isResuming ? timing.settleMs : Math.min(timing.settleMs, (began - listedAt) / 10);
    const convertNext = listConverter();
    let settling: NodeJS.Timeout | undefined;
    this.heardAt = Date.now();
    try {
      await watch(connection, this.resource, {
        resourceVersion,
        seconds: watchSeconds(this.resource, timing),
        graceMs: timing.graceMs,
        signal,
        onOpen: () => (settling = setTimeout(() => this.catchUp(signal), settleMs)),
        onEvent: (event) => {
          this.heardAt = Date.now();
          this.apply(event, convertNext);
          return yieldIfBusy();
        },
      });
    } catch (error) {
      if (wasSteady()) this.failures = 0;
      if (error instanceof NoAnswer) this.fallBehind(error.message, this.heardAt);
      throw error;
    } finally {
      clearTimeout(settling);
    }
    if (!wasSteady()) {
      throw new SluiceError("unreachable", `${connection.server} closed the watch on ${this.resource.plural} at once.`);
    }
    this.failures = 0;
  }

  private async list(signal: AbortSignal): Promise<string> {
    const { connection, chunkSize } = this.surroundings;
    const present = new Set<string>();
    const convertNext = listConverter();
    let version = "";
    for await (const { items, resourceVersion } of listPages(connection, this.resource, { chunkSize, signal })) {
      version = resourceVersion;
      for (const raw of items) {
        await yieldIfBusy();
        signal.throwIfAborted();
        const object = convertNext(this.resource, raw);
        present.add(object.key);
        this.store(object);
      }
    }
    await this.keepOnly(present, signal);
    return version;
  }

  private async keepOnly(keys: ReadonlySet<string>, signal: AbortSignal): Promise<void> {
    const { state } = this.surroundings;
    for (const { kind, key } of state.all(this.resource.kind)) {
      if (keys.has(key)) continue;
      await yieldIfBusy();
      signal.throwIfAborted();
      state.remove(kind, key);
    }
  }

  private apply({ type, object: raw, resourceVersion }: WatchEvent, convert: Converter): void {
    if (type !== "BOOKMARK") {
      const object = convert(this.resource, raw);
      if (type === "DELETED") this.surroundings.state.remove(object.kind, object.key);
      else this.store(object);
    }
    // A listener may have asked for a new list just now.
    if (this.resourceVersion !== undefined) this.resourceVersion = resourceVersion;
  }

  private store(object: ClusterObject): void {
    const { state } = this.surroundings;
    if (!isDeepStrictEqual(state.get(object.kind, object.key), object)) state.put(object);
  }

  private async isGone(error: unknown, signal: AbortSignal): Promise<boolean> {
    const { connection, state } = this.surroundings;
    if (isEssential(this.resource)) return false;
    if (this.isReadable && !this.behind) this.fallBehind(messageOf(error), Date.now());
    const wasServed = this.isReadable || state.gaps.has(this.resource.kind);
    return isNotServed(connection, this.resource, { wasServed, signal }).catch(() => false);
  }

  /** Returns how long to wait before the next attempt. */
  private recover(error: unknown, isGone: boolean): number {
    this.failures += 1;
    const isForbidden = httpStatusOf(error) === 403 && !isEssential(this.resource);
    // An API server that is starting refuses briefly what it will allow, and does not list all its kinds yet.
    const isSettled = !this.isReadable || this.failures >= PERSISTENT;
    if ((isForbidden || isGone) && isSettled) {
      this.doWithout(isForbidden);
      return this.surroundings.timing.recheckMs;
    }
    if (error instanceof Expired || this.failures >= PERSISTENT) this.resourceVersion = undefined;
    // A run records each new reason, and a gateway may put a request's id into every answer.
    const status = httpStatusOf(error);
    const isSame = status !== undefined && status === this.lastStatus && this.failures > 1;
    this.lastStatus = status;
    this.fallBehind((isSame && this.behind?.reason) || messageOf(error), Date.now());
    this.surroundings.onFailure(error, this.failures);
    const asked = isStatusError(error) ? (error.reply.retryAfterSeconds ?? 0) * 1000 : 0;
    return Math.max(asked, backoffMs(this.failures, this.surroundings.timing));
  }

  private doWithout(isForbidden: boolean): void {
    const { state } = this.surroundings;
    if (isForbidden) state.gaps.set(this.resource.kind, "forbidden");
    else state.gaps.delete(this.resource.kind);
    for (const { kind, key } of state.all(this.resource.kind)) state.remove(kind, key);
    this.resourceVersion = this.behind = undefined;
    this.isReadable = false;
    this.failures = 0;
    this.surroundings.onChange();
  }

  private fallBehind(reason: string, since: number): void {
    this.behind = { reason, since: this.behind?.since ?? since };
    this.surroundings.onChange();
  }

  private catchUp(signal: AbortSignal): void {
    if (signal.aborted) return;
    this.surroundings.state.gaps.delete(this.resource.kind);
    this.behind = undefined;
    this.isReadable = true;
    this.surroundings.onChange();
  }
}
