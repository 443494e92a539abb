import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Slots } from "./slots";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("work that hangs gives up its slot when its lease ends, and aborted work never starts", async () => {
  const slots = new Slots(2, 3000);
  const started: string[] = [];
  const hang = (name: string, { signal } = new AbortController()) =>
    slots.run(() => new Promise(() => started.push(name)), signal);
  const cancelled = new AbortController();
  const [, , third] = [hang("a"), hang("b"), hang("c", cancelled), hang("d"), hang("e"), hang("f")];
  cancelled.abort(new Error("cancelled"));
  await expect(third).rejects.toThrow("cancelled");
  await vi.advanceTimersByTimeAsync(2999);
  expect(started).toEqual(["a", "b"]);
  await vi.advanceTimersByTimeAsync(1);
  expect(started).toEqual(["a", "b", "d", "e"]);
});
