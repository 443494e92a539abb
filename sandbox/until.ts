import { setTimeout as sleep } from "node:timers/promises";

/** Asks until the answer is truthy, and returns it. `what` names the wait when it times out. */
export async function until<T>(
  what: string | (() => string),
  ask: () => T | Promise<T>,
  timeoutMs = 90_000,
): Promise<NonNullable<Exclude<T, false>>> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 5; Date.now() < deadline; pause = Math.min(pause * 1.5, 100)) {
    const answer = await ask();
    if (answer) return answer as NonNullable<Exclude<T, false>>;
    await sleep(pause);
  }
  throw new Error(`Gave up waiting for ${typeof what === "string" ? what : what()}`);
}
