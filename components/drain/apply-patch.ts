import { merge } from "@/components/api/merge";
import type { RunPatch, RunView } from "@/lib/api/runs";

export function applyRunPatch(run: RunView | undefined, { reset, ...patch }: RunPatch): RunView {
  if (reset || !run) return patch;
  return {
    ...patch,
    pods: merge(run.pods, patch.pods, ({ uid }) => uid),
    workloads: merge(run.workloads, patch.workloads, ({ workload }) => workload.uid),
  };
}
