import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Manifest } from "@/lib/sample/manifest";
import type { Api } from "./api";

export type Listener = (object: Manifest, change: "ADDED" | "MODIFIED" | "DELETED") => void;

const RECONNECT_MS = 100;

export const uidOf = (object: Manifest): string => object.metadata.uid ?? "";

/** A collection that keeps itself current, also across restarts of the API server. */
export class Watch {
  private readonly byUid = new Map<string, Manifest>();
  private readonly stopper = new AbortController();

  constructor(
    private readonly api: Api,
    private readonly path: string,
    private readonly listener?: Listener,
  ) {}

  get items(): Manifest[] {
    return [...this.byUid.values()];
  }

  get(uid: string): Manifest | undefined {
    return this.byUid.get(uid);
  }

  async start(): Promise<void> {
    void this.follow(await this.list());
  }

  stop(): void {
    this.stopper.abort();
    this.byUid.clear();
  }

  private async list(): Promise<string> {
    const { items, version } = await this.api.listing(this.path);
    const present = new Set(items.map(uidOf));
    for (const known of this.items) if (!present.has(uidOf(known))) this.take(known, "DELETED");
    for (const item of items) this.take(item, this.byUid.has(uidOf(item)) ? "MODIFIED" : "ADDED");
    return version;
  }

  private async follow(from: string): Promise<void> {
    const { signal } = this.stopper;
    for (let version: string | undefined = from; !signal.aborted; version = undefined) {
      try {
        const query = `watch=true&resourceVersion=${version ?? (await this.list())}`;
        const input = await this.api.stream(`${this.path}${this.path.includes("?") ? "&" : "?"}${query}`, signal);
        for await (const line of createInterface({ input })) {
          const { type, object } = JSON.parse(line) as { type: Parameters<Listener>[1] | "ERROR"; object: Manifest };
          if (type !== "ERROR") this.take(object, type);
        }
      } catch {
        await sleep(RECONNECT_MS);
      }
    }
  }

  private take(object: Manifest, change: Parameters<Listener>[1]): void {
    if (this.stopper.signal.aborted) return;
    if (change === "DELETED") this.byUid.delete(uidOf(object));
    else this.byUid.set(uidOf(object), object);
    this.listener?.(object, change);
  }
}
