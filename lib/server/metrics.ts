import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import { endStateSchema } from "@/lib/api/runs";
import type { Sluice } from "@/lib/operations/sluice";
import type { Slots } from "./limits";
import { addRunGauges } from "./run-gauges";

const CLUSTER_GAUGES = [
  ["activeRuns", "sluice_active_runs", "Runs that this process is carrying out."],
  ["blockedPods", "sluice_blocked_pods", "Pods of active runs that are stuck."],
  ["cacheAgeSeconds", "sluice_cache_age_seconds", "How long ago the cache was last known to be current."],
] as const;

/** Begins to count. */
export function metricsOf(sluice: Sluice, streams: Slots): Registry {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });

  const runs = new Counter({ name: "sluice_runs_total", help: "Runs that ended.", labelNames: ["state"], registers });
  for (const state of endStateSchema.options) runs.inc({ state }, 0);
  const evictions = new Counter({ name: "sluice_evictions_total", help: "Accepted evictions.", registers });
  sluice.activity.on("event", (_run, event) => {
    if (event.type === "ended") runs.inc({ state: event.state });
    if (event.type === "answered" && event.step.action === "evict" && event.result.outcome === "done") evictions.inc();
  });

  const previews = new Histogram({ name: "sluice_preview_seconds", help: "The time a preview took.", registers });
  sluice.activity.on("preview", (seconds) => previews.observe(seconds));

  for (const [field, name, help] of CLUSTER_GAUGES) {
    new Gauge({
      name,
      help,
      labelNames: ["context"],
      registers,
      collect() {
        this.reset();
        for (const cluster of sluice.gauges()) this.set({ context: cluster.context }, cluster[field]);
      },
    });
  }
  new Gauge({
    name: "sluice_open_streams",
    help: "Open event streams.",
    registers,
    collect() {
      this.set(streams.used);
    },
  });
  addRunGauges(sluice, registry);
  return registry;
}
