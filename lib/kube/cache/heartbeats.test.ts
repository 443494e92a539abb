import { expect, onTestFinished, test, vi } from "vitest";
import { hasStopped } from "@/lib/cluster/heartbeats";
import { HeartbeatPoller, LEASES } from "./heartbeats";

/** When a Lease is first taken to have stopped, if it is renewed until `offAt` and each list takes `listMs`. */
async function alarmAt(leaseDurationSeconds: number, listMs: number, offAt = Infinity) {
  vi.useFakeTimers({ now: 0 });
  const renewMs = leaseDurationSeconds * 250;
  async function request() {
    const renewTime = `${Math.floor(Math.min(Date.now(), offAt) / renewMs)}`;
    await new Promise((answer) => setTimeout(answer, listMs));
    return { ok: true, body: { items: [{ metadata: { name: "a" }, spec: { renewTime, leaseDurationSeconds } }] } };
  }
  const poller = new HeartbeatPoller({ request } as never, LEASES, () => {});
  onTestFinished(() => void vi.useRealTimers());
  while (Date.now() < 100_000 && !hasStopped(poller.of("a"), Date.now())) await vi.advanceTimersByTimeAsync(50);
  poller.stop();
  return Date.now() < 100_000 ? Date.now() : undefined;
}

test.for([
  [40, 10],
  [40, 2900],
  [10, 200],
  [2, 10],
] as const)("a Lease of %i s that is renewed has not stopped, though a list takes %i ms", async ([seconds, listMs]) => {
  expect(await alarmAt(seconds, listMs)).toBeUndefined();
});

test("a Lease has stopped soon after it has missed two renewals", async () => {
  const at = await alarmAt(40, 10, 30_000);
  expect(at).toBeGreaterThan(49_000);
  expect(at).toBeLessThan(52_000);
});
