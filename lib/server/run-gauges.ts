import { Gauge, type Registry } from "prom-client";
import { hasEnded, nodePhaseSchema, runStateSchema } from "@/lib/api/runs";
import { isUnattended, type Run } from "@/lib/drain/run";
import type { Sluice } from "@/lib/operations/sluice";

/** Refusals and retries are events too, so only a node or a pod that gets further counts. */
function progressedAt(run: Run): number {
  const times = [
    ...[...run.nodes.values()].flatMap(({ phaseAt, emptyAt }) => [phaseAt, emptyAt]),
    ...[...run.pods.values()].flatMap(({ evictedAt, goneAt, replacement }) => [
      evictedAt,
      goneAt,
      replacement?.readyAt,
    ]),
  ];
  return times.reduce<number>((latest, time = 0) => Math.max(latest, time), run.activeSince);
}

/** Gauges of the journal's unfinished runs, whichever process has them. */
export function addRunGauges(sluice: Sluice, registry: Registry): void {
  const gauge = (name: string, help: string, labelNames: string[], fill: (gauge: Gauge, runs: Run[]) => void): Gauge =>
    new Gauge({
      name,
      help,
      labelNames,
      registers: [registry],
      collect() {
        const { runs } = sluice;
        this.reset();
        fill(
          this,
          runs.journal.unfinished().map((record) => runs.log(record).run),
        );
      },
    });

  gauge("sluice_runs", "Unfinished runs.", ["state"], (gauge, runs) => {
    for (const state of runStateSchema.options) if (!hasEnded(state)) gauge.set({ state }, 0);
    for (const { state } of runs) gauge.inc({ state });
  });
  gauge("sluice_run_nodes", "Nodes of unfinished runs.", ["phase"], (gauge, runs) => {
    for (const phase of nodePhaseSchema.options) gauge.set({ phase }, 0);
    for (const run of runs) for (const { phase } of run.nodes.values()) gauge.inc({ phase });
  });
  gauge(
    "sluice_run_idle_seconds",
    "The time since an unfinished run's last progress.",
    ["run", "state"],
    (gauge, runs) => {
      for (const run of runs)
        gauge.set({ run: run.plan.id, state: run.state }, Math.max(0, Date.now() - progressedAt(run)) / 1000);
    },
  );
  gauge("sluice_run_unattended_nodes", "Nodes in a maintenance whose client is gone.", ["run"], (gauge, runs) => {
    for (const run of runs) gauge.set({ run: run.plan.id }, [...run.nodes.values()].filter(isUnattended).length);
  });
}
