import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;

let sliceEnd: number | undefined;
let pause: Promise<void> | undefined;

/** Awaited inside long loops: once they have had their slice of this turn, it lets the event loop run. */
export function yieldIfBusy(): Promise<void> | undefined {
  if (sliceEnd === undefined) {
    sliceEnd = performance.now() + SLICE_MS;
    pause = setImmediate().then(() => (sliceEnd = undefined));
  }
  return performance.now() < sliceEnd ? undefined : pause;
}
