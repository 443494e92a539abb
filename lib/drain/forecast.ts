import type { Finding, Preview } from "@/lib/api/preview";
import type { Forecast } from "./events";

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
