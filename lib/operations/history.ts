import { hasEnded, type RunEventView, type RunPatch, type RunSummary, type RunView } from "@/lib/api/runs";
import { clusterUid } from "@/lib/kube/identities";
import type { Journal, RunRecord } from "@/lib/runs/journal";
import { HEARTBEAT_MS } from "@/lib/runs/owner";
import { frameOf, patchBetween, type Frame } from "@/lib/runs/patches";
import { runMarkdown } from "@/lib/runs/report";
import { viewOf } from "@/lib/runs/view";
import type { Scope } from "./caller";
import { contextOf } from "./recover";
import { authorizeReading } from "./rights";
import { changes, type Rhythm, type Source } from "./waiting";

const EVENTS_PER_READ = 500;
/** A cluster that does not say who it is within this time is known by its address alone. */
const IDENTITY_MS = 3000;

export const writesTo =
  (journal: Journal): Source =>
  (listener) => {
    journal.on("change", listener);
    return () => journal.off("change", listener);
  };

/** A run, and the scope of its own cluster: the caller's rights count there, whichever context they asked in. */
export async function findRun(asked: Scope, id: string): Promise<{ record: RunRecord; scope: Scope }> {
  const { sluice } = asked;
  await authorizeReading(asked);
  const record = sluice.runs.record(id);
  const scope = { ...asked, cluster: undefined, context: contextOf(sluice, record, asked.context) };
  await authorizeReading(scope);
  return { record, scope };
}

interface Query {
  search?: string;
  by?: string;
  node?: string;
  active?: boolean;
  limit?: number;
}

/** Newest first. It needs no cache, so it answers while the cluster is out of reach. */
export async function listRuns(scope: Scope, { limit = 100, ...query }: Query = {}): Promise<RunSummary[]> {
  await authorizeReading(scope);
  const { runs, clusters } = scope.sluice;
  const connection = clusters.connection(scope.context);
  const place = {
    server: connection?.server ?? "",
    context: scope.context ?? clusters.current,
    cluster: clusters.peek(scope.context)?.uid ?? (connection && (await clusterUid(connection, IDENTITY_MS))),
  };
  return runs.journal.find({ ...query, ...place, limit }).map((record) => runs.summary(record));
}

export async function getRun(scope: Scope, id: string): Promise<RunView> {
  const { record } = await findRun(scope, id);
  return viewOf(scope.sluice.runs.log(record), record);
}

export async function exportRun(scope: Scope, id: string, format: "json" | "markdown"): Promise<string> {
  const run = await getRun(scope, id);
  const events = scope.sluice.runs.journal.entries(id, 0, run.lastEventId);
  if (format === "json") return `${JSON.stringify({ ...run, events }, null, 2)}\n`;
  const readable = events.filter((event) => event.type !== "damaged");
  return runMarkdown(run, readable);
}

/** Turns whenever the run may have changed, for as long as the caller may read it. */
async function* follow(
  scope: Scope,
  id: string,
  signal: AbortSignal,
  rhythm: Omit<Rhythm, "idleMs">,
): AsyncGenerator<RunRecord> {
  const { runs, closed } = scope.sluice;
  for await (const _ of changes(writesTo(runs.journal), signal, { ...rhythm, idleMs: HEARTBEAT_MS })) {
    await authorizeReading(scope);
    if (closed.aborted) return;
    yield runs.record(id);
  }
}

/** The journal from an offset, to the run's end. */
export async function runEvents(
  asked: Scope,
  id: string,
  after: number,
  signal: AbortSignal,
): Promise<AsyncIterable<RunEventView>> {
  const { scope } = await findRun(asked, id);
  const { runs, closed } = scope.sluice;
  return (async function* () {
    let last = after;
    for await (const { state } of follow(scope, id, signal, { restMs: 10 })) {
      for (let more = true; more && !closed.aborted;) {
        const page = runs.journal.entries(id, last, EVENTS_PER_READ);
        yield* page;
        last = page.at(-1)?.id ?? last;
        more = page.length === EVENTS_PER_READ;
      }
      if (hasEnded(state)) return;
    }
  })();
}

/** The run's state and then what changes in it, to its end. */
export async function watchRun(asked: Scope, id: string, signal: AbortSignal): Promise<AsyncIterable<RunPatch>> {
  const { scope, record: found } = await findRun(asked, id);
  const { runs } = scope.sluice;
  const log = runs.log(found);
  // Each frame costs the server and the page a pass over all pods.
  const restMs = 100 + (log.run.forecast?.pods.size ?? 0) / 10;
  const isFinal = (): boolean => hasEnded(log.run.state);
  return (async function* () {
    let sent: Frame | undefined;
    for await (const record of follow(scope, id, signal, { restMs, isFinal })) {
      const frame = frameOf(runs.log(record), record);
      if (frame.version === sent?.version) continue;
      yield patchBetween(sent, frame);
      if (hasEnded(frame.view.state)) return;
      sent = frame;
    }
  })();
}
