import { setImmediate } from "node:timers/promises";

/** Subscribes a listener, and returns the way to stop. */
export type Source = (listener: () => void) => () => void;

/** Resolves with true once `holds` does, or with false when the signal fires. */
export function until(source: Source, holds: () => boolean, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const check = (): void => {
      const held = holds();
      if (!held && !signal.aborted) return;
      stop();
      signal.removeEventListener("abort", check);
      resolve(held);
    };
    const stop = source(check);
    signal.addEventListener("abort", check);
    check();
  });
}

export interface Rhythm {
  restMs: number;
  idleMs: number;
  isFinal?(): boolean;
}

/**
 * Yields at once, and then after each change, at most once every `restMs`. Changes that come while the reader is
 * busy count as one, so a slow reader costs no memory. It also yields after `idleMs` without any, and
 * without a rest once `isFinal`.
 */
export async function* changes(
  source: Source,
  signal: AbortSignal,
  { restMs, idleMs, isFinal }: Rhythm,
): AsyncGenerator<void> {
  let changed = false;
  let wake = (): void => {};
  const notice = (): void => {
    changed = true;
    wake();
  };
  const pause = async (ms: number, endsEarly: () => boolean): Promise<void> => {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      timer = setTimeout(resolve, ms);
      wake = () => void (endsEarly() && resolve());
      wake();
    });
    clearTimeout(timer);
  };
  const stop = source(notice);
  signal.addEventListener("abort", notice);
  try {
    while (!signal.aborted) {
      changed = false;
      yield;
      await pause(restMs, () => signal.aborted || (changed && isFinal?.() === true));
      await pause(idleMs, () => changed);
    }
  } finally {
    stop();
    signal.removeEventListener("abort", notice);
  }
}

const SLICE_MS = 5;
/** A request takes several turns of the event loop, and would wait for a slice in each. A turn with nothing to do is quick. */
const TURNS = 8;

/** Runs pure work that yields now and then, letting the event loop turn in between. */
export async function inSlices<T>(work: Generator<void, T>, signal?: AbortSignal): Promise<T> {
  for (let began = performance.now(); ;) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - began < SLICE_MS) continue;
    for (let turn = 0; turn < TURNS; turn++) await setImmediate();
    signal?.throwIfAborted();
    began = performance.now();
  }
}
