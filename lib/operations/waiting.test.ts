import { setImmediate } from "node:timers/promises";
import { EventEmitter } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { changes, inSlices } from "./waiting";

test("a change waits for the end of the rest, unless it is the final one", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const emitter = new EventEmitter();
  const source = (listener) => (emitter.on("change", listener), () => emitter.off("change", listener));
  let isFinal = false;
  const turns = changes(source, new AbortController().signal, { restMs: 100, idleMs: 1000, isFinal: () => isFinal });
  await turns.next();

  const onTurn = vi.fn();
  void turns.next().then(onTurn);
  emitter.emit("change");
  await vi.advanceTimersByTimeAsync(50);
  expect(onTurn).not.toHaveBeenCalled();
  isFinal = true;
  emitter.emit("change");
  await vi.advanceTimersByTimeAsync(0);
  expect(onTurn).toHaveBeenCalled();
});

test("a request that takes several turns waits for one slice of long work, and can end that work", async () => {
  let slices = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => slices * 1000);
  onTestFinished(() => clock.mockRestore());
  function* endless() {
    for (;;) yield void slices++;
  }
  const leaving = new AbortController();
  const work = inSlices(endless(), leaving.signal);
  for (let turn = 0; turn < 5; turn++) await setImmediate();
  leaving.abort();
  await expect(work).rejects.toMatchObject({ name: "AbortError" });
  expect(slices).toBe(1);
});
