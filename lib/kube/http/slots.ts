import pLimit, { type LimitFunction } from "p-limit";
import { unlessAborted } from "./abort";

/** Bounds how much work is in flight. Work that outlasts `leaseMs` gives up its slot, so that it cannot starve the rest. */
export class Slots {
  private readonly limit: LimitFunction;

  constructor(
    count: number,
    private readonly leaseMs: number,
  ) {
    this.limit = pLimit(count);
  }

  /** Work that is aborted while it waits never starts. */
  async run<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const slot = new Promise<() => void>((grant) => {
      void this.limit(() => new Promise<void>((release) => (signal.aborted ? release() : grant(release))));
    });
    let lease: NodeJS.Timeout | undefined;
    try {
      lease = setTimeout(await unlessAborted(slot, signal), this.leaseMs);
      return await work();
    } finally {
      clearTimeout(lease);
      void slot.then((release) => release());
    }
  }
}
