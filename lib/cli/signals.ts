const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const stop = new AbortController();

/** The same signal, for whoever only has to notice it. */
export const stopping = stop.signal;

/** Fires, with the signal's name as its reason, when the process is asked to stop. A second Ctrl-C ends it at once. */
export function stopSignal(): AbortSignal {
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      // A wrapper such as npm passes on the Ctrl-C that the terminal has sent to both, so a quick repeat is the same one.
      if (name === "SIGINT") setTimeout(() => process.on(name, () => process.exit(1)), 500).unref();
      stop.abort(name);
    });
  }
  return stop.signal;
}
