import { createLogUpdate } from "log-update";
import { linesFor } from "./output";
import type { Line } from "./text";

const TICK_MS = 1000;

/** Lines at the foot of a terminal that are redrawn in place. */
export class LiveBlock {
  private readonly update = createLogUpdate(process.stdout, { showCursor: true });
  private ticker?: NodeJS.Timeout;

  /** `lines` is asked again every second, for its clocks. */
  show(lines: () => Line[]): void {
    const draw = (): void => this.update(linesFor(process.stdout, lines()).trimEnd());
    clearInterval(this.ticker);
    this.ticker = setInterval(draw, TICK_MS).unref();
    draw();
  }

  /** Call this before anything else is printed. */
  clear(): void {
    if (!this.ticker) return;
    clearInterval(this.ticker);
    this.ticker = undefined;
    this.update.clear();
  }
}
