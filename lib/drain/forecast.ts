/**
 * Where the cluster has departed from what was accepted. No other file of the policy reads a run's forecast. A run
 * that is itself the preview has none, and departs from nothing: whatever happens in it becomes a finding.
 */
import type { Outcome, WorkloadRef } from "@/lib/api/common";
import type { GateName } from "@/lib/api/gates";
import type { Finding, Preview } from "@/lib/api/preview";
import type { Forecast } from "./events";
import type { NodeProgress, PodProgress, Run, WorkloadProgress } from "./run";

export const forecastOf = ({ pods, workloads }: Preview): Forecast => ({
  pods: pods.filter((pod) => pod.outcome !== "stays"),
  workloads: workloads.map(({ workload, readyNow, readyLowest, readyAfter, pendingReplacements }) => ({
    workload,
    readyNow,
    readyLowest,
    readyAfter,
    pendingReplacements,
  })),
});

/** The findings that a person has to accept. */
export const alarmsOf = ({ findings }: Preview): Finding[] => findings.filter(({ severity }) => severity !== "info");

export const batchesOf = (preview: Preview): string[][] =>
  preview.roll?.steps.map((step) => step.nodes) ?? [preview.nodes];

type Subject = Pick<PodProgress, "uid" | "workload">;

const impactOn = ({ forecast }: Run, { workload }: Pick<Subject, "workload">) => forecast?.workloads.get(workload.uid);

/** It may carry a risk that nobody has accepted. */
export const isUnforeseen = ({ forecast }: Run, { uid }: { uid: string }): boolean => forecast?.pods.has(uid) === false;

export const isForecastOutdated = ({ forecast }: Run, node: NodeProgress): boolean => !!forecast && !node.reviewed;

export const readyWhenAccepted = (run: Run, of: Pick<Subject, "workload">): number | undefined =>
  impactOn(run, of)?.readyNow;

export const acceptsDownTo = (run: Run, of: Pick<Subject, "workload">, ready: number): boolean =>
  (impactOn(run, of)?.readyLowest ?? 0) <= ready;

export const acceptsOutage = (run: Run, of: Pick<Subject, "workload">): boolean => acceptsDownTo(run, of, 0);

export function acceptsFewer(run: Run, of: Pick<Subject, "workload">): boolean {
  const impact = impactOn(run, of);
  return impact ? impact.readyAfter < impact.readyNow : !run.forecast;
}

export const acceptedPending = (run: Run, of: Pick<Subject, "workload">): number =>
  impactOn(run, of)?.pendingReplacements ?? (run.forecast ? 0 : Infinity);

/** That nothing can be said of the pod, as when its operator's resource cannot be read. */
export const acceptsUnknown = ({ forecast }: Run, { uid }: Subject): boolean =>
  !forecast || forecast.pods.get(uid)?.outcome === "unknown";

/** Undefined where the forecast does not say. */
export const expectsSurge = ({ forecast }: Run, { uid }: Subject): boolean | undefined =>
  forecast?.pods.get(uid)?.surge;

/** Replicas are alike, so any of them may turn out to be the one that needs the node. */
export const expectsNewNode = ({ forecast, workloads }: Run, { workload }: Subject): boolean =>
  workloads.get(workload.uid)?.pods.some(({ uid }) => forecast?.pods.get(uid)?.newNode) ?? false;

/** A preview waives what it reports as a finding or what maintenance would change. A node that is down stays down in it. */
export const waiverOf = ({ forecast, plan }: Run, gate: GateName): string | undefined =>
  forecast || gate === "ready" ? undefined : plan.by;

/** A preview cannot tell when a Job ends, so it plans as if that had left the node. */
export const followsWork = ({ forecast }: Run): boolean => forecast !== undefined;

/** Over every preview that a person accepted or that the run went on by, and not only the latest. */
export const predictedLowest = ({ forecast }: Run, workload: WorkloadRef): number | undefined =>
  forecast?.lowest.get(workload.uid);

/** All that the run falls short by was foreseen, and no workload fared worse than its forecast. */
export function wentAsAccepted(
  run: Run,
  { fewer, down, left }: { fewer: Pick<Subject, "workload">[]; down: Subject[]; left: PodProgress[] },
): boolean {
  const foreseen = [...(run.forecast?.pods.values() ?? [])];
  const expects = (outcome: Outcome, { workload }: Subject): boolean =>
    foreseen.some((pod) => pod.workload.uid === workload.uid && pod.outcome === outcome);
  const isNoWorse = (progress: WorkloadProgress): boolean =>
    progress.ready >= (impactOn(run, progress)?.readyAfter ?? 0) &&
    progress.readyLowest >= (predictedLowest(run, progress.workload) ?? 0);
  return (
    fewer.every((each) => acceptsFewer(run, each)) &&
    down.every((pod) => expects("pending", pod)) &&
    left.every((pod) => !pod.wayOut && expects("returns", pod)) &&
    [...run.workloads.values()].every(isNoWorse)
  );
}
