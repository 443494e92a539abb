const HEARTBEAT_MS = 15_000;
const HEARTBEAT = ": alive\n";

/**
 * Server-Sent Events. A message is pulled only once the socket has taken the one before, so a slow reader holds no buffer.
 * A stream that fails is left to `onError`, which cuts the connection: a clean end would say that the run is over.
 */
export function eventStream(messages: AsyncIterable<object>, onError: (error: unknown) => void): Response {
  const iterator = messages[Symbol.asyncIterator]();
  let heartbeat: NodeJS.Timeout | undefined;
  let cancelled = false;
  const stream = new ReadableStream<Uint8Array>({
    // The headers go out with the first bytes.
    start: (controller) => controller.enqueue(Buffer.from(HEARTBEAT)),
    async pull(controller) {
      heartbeat = setInterval(() => {
        if (controller.desiredSize) controller.enqueue(Buffer.from(HEARTBEAT));
      }, HEARTBEAT_MS);
      try {
        const next = await iterator.next();
        if (cancelled) return;
        if (next.done) controller.close();
        else controller.enqueue(Buffer.from(frame(next.value)));
      } catch (error) {
        onError(error);
      } finally {
        clearInterval(heartbeat);
      }
    },
    async cancel() {
      cancelled = true;
      clearInterval(heartbeat);
      await iterator.return?.();
    },
  });
  return new Response(stream, {
    headers: {
      "content-type": "text/event-stream; charset=utf-8",
      "cache-control": "no-cache, no-store, no-transform",
      "x-accel-buffering": "no",
    },
  });
}

/** Only journal entries are numbered. A stream of patches begins again with a reset. */
const frame = (message: object): string =>
  `${"id" in message && typeof message.id === "number" ? `id: ${message.id}\n` : ""}data: ${JSON.stringify(message)}\n\n`;
