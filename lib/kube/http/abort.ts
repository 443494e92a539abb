import { setMaxListeners } from "node:events";

/**
 * Lends `work` a controller that also aborts with any of `signals`.
 * Unlike `AbortSignal.any`, it leaves nothing behind on a signal that lives for months.
 */
export async function withController<T>(
  signals: readonly (AbortSignal | undefined)[],
  work: (controller: AbortController) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const sources = signals.filter((signal) => !!signal);
  const follow = (): void => controller.abort(sources.find(({ aborted }) => aborted)?.reason);
  setMaxListeners(Infinity, controller.signal, ...sources);
  for (const source of sources) source.addEventListener("abort", follow);
  if (sources.some(({ aborted }) => aborted)) follow();
  try {
    return await work(controller);
  } finally {
    for (const source of sources) source.removeEventListener("abort", follow);
  }
}

/** Stops waiting when the signal aborts. The work goes on for whoever else waits on it. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
