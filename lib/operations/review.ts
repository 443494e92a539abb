import { storedId, unacceptedOf } from "@/lib/api/acceptance";
import { listed } from "@/lib/api/common";
import { isSluiceError } from "@/lib/api/errors";
import type { RunEvent } from "@/lib/drain/events";
import { batchesOf, forecastOf } from "@/lib/drain/forecast";
import type { Cluster } from "@/lib/runs/cluster";
import type { RunnerSetup } from "@/lib/runs/runner";
import type { Caller } from "./caller";
import { haltedRoll } from "./halted-roll";
import { predict } from "./previews";
import { authorizeDrain } from "./rights";
import type { Sluice } from "./sluice";

/** Before a node begins on an old preview: is there a risk that nobody has accepted, and has whoever last set the run going still the rights? */
export function reviewer(sluice: Sluice, cluster: Cluster): RunnerSetup["review"] {
  return async (run, nodes, signal): Promise<RunEvent> => {
    const halted = haltedRoll(sluice.runs, cluster.uid, run.plan);
    if (halted) return { type: "paused", message: halted.message };
    const { subject } = sluice.runs.record(run.plan.id);
    const caller: Caller = subject ? { kind: "person", subject } : { kind: "owner" };
    const options = { ...run.plan.options, order: "given" } as const;
    const preview = await predict(sluice, cluster, { nodes, options }, { signal });
    try {
      await authorizeDrain({ sluice, caller, context: cluster.context }, nodes, preview.pods, options);
    } catch (error) {
      if (isSluiceError(error) && error.code === "forbidden") return { type: "paused", message: error.message };
      throw error;
    }
    const accept = [...run.accepted.map(storedId), ...(run.plan.accept ?? [])];
    const unaccepted = unacceptedOf(preview.findings, { accept, acceptListedOnly: run.plan.acceptListedOnly });
    if (unaccepted.length === 0)
      return { type: "reviewed", batches: batchesOf(preview), forecast: forecastOf(preview) };
    const titles = unaccepted.slice(0, 3).map(({ title }) => title);
    return {
      type: "paused",
      message: `Draining ${listed(nodes)} now has risks that nobody has accepted. ${titles.join(" ")}`,
      unaccepted,
    };
  };
}
