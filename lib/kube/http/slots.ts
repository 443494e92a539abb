/** Bounds how much work is in flight. Work that outlasts `leaseMs` gives up its slot, so that it cannot starve the rest. */
export class Slots {
  private readonly waiting = new Set<() => void>();

  constructor(
    private free: number,
    private readonly leaseMs: number,
  ) {}

  /** Work that is aborted while it waits never starts. */
  async run<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    await this.acquire(signal);
    let isHeld = true;
    const release = (): void => {
      if (!isHeld) return;
      isHeld = false;
      const [next] = this.waiting;
      if (next) next();
      else this.free += 1;
    };
    const lease = setTimeout(release, this.leaseMs);
    try {
      return await work();
    } finally {
      clearTimeout(lease);
      release();
    }
  }

  private async acquire(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.free > 0) {
      this.free -= 1;
      return;
    }
    await new Promise<void>((resolve, reject) => {
      const admit = (): void => {
        this.waiting.delete(admit);
        signal.removeEventListener("abort", giveUp);
        resolve();
      };
      const giveUp = (): void => {
        this.waiting.delete(admit);
        reject(signal.reason);
      };
      this.waiting.add(admit);
      signal.addEventListener("abort", giveUp, { once: true });
    });
  }
}
