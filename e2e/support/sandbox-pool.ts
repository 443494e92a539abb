import pLimit from "p-limit";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";

/** Long enough that evictions which are sent together all arrive before the first replacement is Ready. */
const TIMING = { startMs: 1000, stopMs: 300 };

export interface SandboxPool {
  /** Lends `work` an empty sandbox, as soon as one is free. */
  use<T>(work: (sandbox: Sandbox) => Promise<T>): Promise<T>;
  stop(): Promise<unknown>;
}

/** A real drain mostly waits, so several side by side take little longer than one. */
export async function startSandboxPool(size: number): Promise<SandboxPool> {
  const all: Sandbox[] = [];
  await Promise.all(Array.from({ length: size }, async () => all.push(await startSandbox(TIMING))));
  const free = [...all];
  const limit = pLimit(size);
  return {
    use: (work) =>
      limit(async () => {
        const sandbox = free.pop() as Sandbox;
        try {
          await sandbox.reset();
          return await work(sandbox);
        } finally {
          free.push(sandbox);
        }
      }),
    stop: () => Promise.all(all.map((sandbox) => sandbox.stop())),
  };
}
