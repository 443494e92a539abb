import { createParser } from "eventsource-parser";
import { noAnswer, send } from "./http";

/** The server sends a heartbeat well within this, so a longer silence is a dead connection. */
const SILENCE_MS = 40_000;

/**
 * Hands over each message of an event stream until the server ends it. Unlike `EventSource`, it reports the
 * server's error. A browser allows six connections to a host, so a hidden tab gives its own up.
 */
export async function readStream(url: string, signal: AbortSignal, onMessage: (data: string) => void): Promise<void> {
  if (document.hidden) throw noAnswer();
  const connection = new AbortController();
  const close = (): void => connection.abort();
  document.addEventListener("visibilitychange", close, { signal: connection.signal });
  const parser = createParser({ onEvent: ({ data }) => onMessage(data) });
  let watchdog: number | undefined;
  const write = (text: string): void => {
    clearTimeout(watchdog);
    watchdog = window.setTimeout(close, SILENCE_MS);
    parser.feed(text);
  };
  try {
    const { body } = await send(url, { signal: AbortSignal.any([signal, connection.signal]) });
    await body
      ?.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write }))
      .catch(() => Promise.reject(noAnswer()));
  } finally {
    clearTimeout(watchdog);
    close();
  }
}
