import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/api/errors";
import { HEARTBEAT_MS } from "@/lib/runs/owner";
import { noticeUnattended } from "./attend";
import { recoverRuns } from "./recover";
import type { Sluice } from "./sluice";

const TEND_MS = HEARTBEAT_MS / 2;
const HOUR_MS = 3600_000;

/** What a server does by itself until it closes. Throws if the journal cannot be used. */
export function serveRuns(sluice: Sluice): void {
  const { runs, closed, settings } = sluice;
  const { journal } = runs;
  const warn = (error: unknown): void => sluice.warn(messageOf(error));
  const every = async (ms: number, chore: () => unknown): Promise<void> => {
    while (!closed.aborted) {
      await (async () => chore())().catch(warn);
      await sleep(ms, undefined, { signal: closed }).catch(warn);
    }
  };

  void every(TEND_MS, () => sluice.cluster());
  if (settings.readOnly) return;
  void every(TEND_MS, () => Promise.all(recoverRuns(sluice, runs).map((recovery) => recovery.catch(warn))));

  // No client is heard while this server is down, or cannot have its token reviewed.
  let couldHear = false;
  void every(TEND_MS, () => {
    const canHear = sluice.clusters.opened.some(({ health }) => !health.stale);
    if (canHear && !couldHear) journal.write(() => journal.attendants.excuse());
    if (canHear) noticeUnattended(runs);
    couldHear = canHear;
  });

  const { keepHistorySeconds: keep } = settings;
  if (keep === undefined) return;
  void every(Math.max(TEND_MS, Math.min(HOUR_MS, keep * 100)), () => {
    for (const id of runs.removeEnded(Date.now() - keep * 1000)) sluice.activity.emit("removed", id);
  });
}
