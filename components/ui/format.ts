import prettyMs from "pretty-ms";
import type { Load } from "@/lib/api/common";

const GIB = 2 ** 30;
const decimal = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

export const formatNumber = (amount: number): string => decimal.format(amount);

export const formatCpu = (millicores: number): string =>
  millicores < 1000 ? `${Math.round(millicores)}m` : formatNumber(millicores / 1000);

export function formatMemory(bytes: number): string {
  if (bytes < GIB) return `${Math.round(bytes / 2 ** 20)} MiB`;
  return bytes < 1024 * GIB ? `${formatNumber(bytes / GIB)} GiB` : `${formatNumber(bytes / 1024 / GIB)} TiB`;
}

export const RESOURCES: Record<keyof Load, { label: string; format: (amount: number) => string }> = {
  cpu: { label: "CPU", format: formatCpu },
  memory: { label: "Memory", format: formatMemory },
  pods: { label: "Pods", format: formatNumber },
};

/** Something that lasted at all never reads as zero. */
export const formatDuration = (ms: number): string =>
  ms < 1000 ? (ms > 0 ? "<1s" : "0s") : prettyMs(Math.round(ms / 1000) * 1000, { unitCount: 2 });

export const formatEstimate = (seconds: number): string =>
  `about ${formatDuration(Math.max(1, Math.ceil(seconds)) * 1000)}`;

export const formatAge = (ms: number): string => prettyMs(Math.max(ms, 1000), { compact: true });

export const formatTime = (time: number | string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const formatMoment = (time: number): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

export const formatPercent = (fraction: number): string => `${Math.round(fraction * 100)}%`;

export const qualifiedName = ({ namespace, name }: { namespace: string; name: string }): string =>
  `${namespace}/${name}`;

/** Puts node-2 before node-10. */
export const compareNames = new Intl.Collator("en", { numeric: true }).compare;
