import { afterEach, expect, test, vi } from "vitest";
import { eventStream } from "./event-stream";

afterEach(() => void vi.useRealTimers());

function open(messages: AsyncIterable<object>, onError = vi.fn()) {
  const reader = eventStream(messages, onError).body!.getReader();
  return { reader, read: async () => Buffer.from((await reader.read()).value ?? []).toString() };
}

test("a reader that takes nothing holds one message, and leaving ends the source", async () => {
  vi.useFakeTimers();
  let made = 0;
  let ended = false;
  async function* endless() {
    try {
      for (;;) yield { id: ++made };
    } finally {
      ended = true;
    }
  }
  const { reader, read } = open(endless());
  await read();
  expect(await read()).toBe('id: 1\ndata: {"id":1}\n\n');
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect(made).toBe(2);
  await reader.cancel();
  expect([ended, vi.getTimerCount()]).toEqual([true, 0]);
});

test("a quiet stream sends heartbeats, which do not pile up", async () => {
  vi.useFakeTimers();
  async function* late() {
    await new Promise((resolve) => setTimeout(resolve, 100_000));
    yield { id: "a run" };
  }
  const { read } = open(late());
  await read();
  await vi.advanceTimersByTimeAsync(100_000);
  expect([await read(), await read(), await read()]).toEqual([": alive\n", 'data: {"id":"a run"}\n\n', ""]);
});

test("a source that fails is reported, and does not look like a clean end", async () => {
  async function* failing() {
    yield { id: 1 };
    throw new Error("the journal is gone");
  }
  const onError = vi.fn();
  const { reader, read } = open(failing(), onError);
  const closed = vi.fn();
  void reader.closed.then(closed);
  await read();
  await read();
  await vi.waitFor(() => expect(onError).toHaveBeenCalledOnce());
  expect(closed).not.toHaveBeenCalled();
});
