import { setTimeout as sleep } from "node:timers/promises";
import { isSluiceError } from "@/lib/api/errors";
import { HEARTBEAT_MS, newOwner, SILENT_MS } from "@/lib/runs/owner";
import { warn } from "../terminal/output";
import type { Following } from "./following";

const isClaimed = (error: unknown): boolean => isSluiceError(error) && error.code === "claimed";

/** Tells Sluice that this process runs a roll's --exec, so that no other does, and its death is noticed. */
export class Attendant {
  readonly holder = newOwner();
  private heart?: NodeJS.Timeout;

  constructor(private readonly following: Following) {}

  /** Waits for as long as a client that has just died can seem alive. */
  async arrive(): Promise<void> {
    const deadline = Date.now() + SILENT_MS + HEARTBEAT_MS / 2;
    for (let attempt = 0; ; attempt++) {
      try {
        await this.report();
        break;
      } catch (error) {
        if (!isClaimed(error) || Date.now() > deadline || this.following.stop.aborted) throw error;
        if (attempt === 0)
          warn("Another client runs this roll's maintenance, or did until a moment ago. Waiting to see which.");
        await sleep(1000);
      }
    }
    this.heart = setInterval(() => void this.report().catch(() => {}), HEARTBEAT_MS);
  }

  async leave(): Promise<void> {
    clearInterval(this.heart);
    // Without this word its absence is noticed all the same, a little later.
    if (this.heart) await this.report(true).catch(() => {});
  }

  private report(leaving = false): Promise<void> {
    const { client, id } = this.following;
    return client.attendRun(id, { holder: this.holder, leaving });
  }
}
