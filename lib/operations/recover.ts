import { SluiceError } from "@/lib/api/errors";
import type { Cluster } from "@/lib/runs/cluster";
import type { RunRecord } from "@/lib/runs/journal";
import type { Runs } from "@/lib/runs/runs";
import type { Sluice } from "./sluice";

/** The context that the run began on, or `fallback` where this kubeconfig has none of that name. */
export const contextOf = (sluice: Sluice, record: RunRecord, fallback?: string): string | undefined =>
  sluice.clusters.contexts.includes(record.context) ? record.context : fallback;

/** The very cluster that a run began on, whatever the kubeconfig has come to say since. */
export async function clusterOf(sluice: Sluice, record: RunRecord, fallback?: string): Promise<Cluster> {
  for (const context of new Set([contextOf(sluice, record, fallback), fallback])) {
    const cluster = await sluice.cluster(context);
    if (cluster.uid === record.cluster) return cluster;
  }
  throw new SluiceError(
    "conflict",
    record.server
      ? `Run ${record.id} belongs to the cluster that was ${record.context} at ${record.server}, and this is another: give that cluster's --kubeconfig and --context.`
      : `Run ${record.id} was a rehearsal, and ended with its process: start another.`,
  );
}

/** Picks up each run whose process has gone. A paused one stays paused, and is watched. */
export function recoverRuns(sluice: Sluice, runs: Runs): Promise<void>[] {
  return runs.journal
    .unfinished()
    .filter((record) => !record.attended)
    .map(async (record) => {
      const log = runs.log(record);
      if (record.server === "") {
        const ended = { type: "ended", state: "failed", message: "The rehearsal ended with its process." } as const;
        log.append((run) => (run.endedAt === undefined ? [ended] : []));
      } else if (!log.damage || log.run.ending) {
        const cluster = await clusterOf(sluice, record);
        if (!sluice.closed.aborted) runs.adopt(record, cluster, false);
      }
    });
}
