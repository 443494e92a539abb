import { SluiceError } from "@/lib/api/errors";

export const MAX_BODY_BYTES = 1024 * 1024;
export const MAX_LIST_ITEMS = 20_000;
export const MAX_OPEN_STREAMS = 500;
export const MAX_CONCURRENT_PREVIEWS = 16;

export const HTTP_LIMITS = {
  // A link to a preview may name thousands of nodes.
  maxHeaderSize: 512 * 1024,
  requestTimeout: 60_000,
  // Longer than the minute for which proxies commonly keep a connection.
  keepAliveTimeout: 65_000,
};

/** Work that is refused beyond a limit: a queue would only hide the overload. */
export class Slots {
  used = 0;

  constructor(
    private readonly limit: number,
    private readonly what: string,
  ) {}

  /** Returns the way to give the slot back. */
  take(): () => void {
    if (this.used >= this.limit) {
      throw new SluiceError("busy", `Sluice is at its limit of ${this.limit} ${this.what}; try again in a moment.`);
    }
    this.used++;
    return () => this.used--;
  }
}
