import { describeOpening } from "@/lib/api/schedule";
import { hasDeadline } from "@/lib/drain/deadline";
import type { RunEvent } from "@/lib/drain/events";
import type { Run } from "@/lib/drain/run";
import { dueAt } from "@/lib/drain/schedule";
import type { Journal } from "./journal";
import { HEARTBEAT_MS } from "./owner";

/** The run that goes before this one. One that is paused, waits for its window or has lost its process holds nobody up. */
function runAhead(journal: Journal, id: string, cluster: string): string | undefined {
  const line = journal.unfinished().filter((record) => record.cluster === cluster && record.attended);
  const working = line.find((record) => record.state === "running");
  const first = line.find((record) => record.id === id || (record.state === "queued" && !record.scheduled));
  return [working, first].find((record) => record && record.id !== id)?.id;
}

/** Starts a queued run, or says what it waits for. One run at a time works on a cluster, and beside it any with a deadline. */
export function takeTurn(
  journal: Journal,
  run: Run,
  cluster: string,
  now: number,
): { events: RunEvent[]; wakeAt: number } {
  const due = dueAt(run, now);
  const ahead = due > now || hasDeadline(run) ? undefined : runAhead(journal, run.plan.id, cluster);
  if (due <= now && !ahead) return { events: [{ type: "started" }], wakeAt: now };
  const message = ahead ? `Queued behind run ${ahead}.` : describeOpening(due, run.plan.schedule);
  // A process that dies writes nothing, so the line is looked at again now and then.
  return {
    events: message === run.message ? [] : [{ type: "queued", message }],
    wakeAt: ahead ? now + HEARTBEAT_MS : due,
  };
}
