import clsx from "clsx";
import type { ReactNode } from "react";
import type { Load } from "@/lib/api/common";
import { formatPercent, RESOURCES, share } from "./format";

const NEARLY_FULL = 0.9;

interface Props {
  resource: keyof Load;
  used: Load;
  allocatable: Load;
  /** The load before a drain: what it adds is then marked. */
  before?: Load;
  labelled?: boolean;
}

export function Meter({ resource, used, allocatable, before, labelled }: Props): ReactNode {
  const { label, format } = RESOURCES[resource];
  const now = share(used[resource], allocatable[resource]);
  const earlier = share((before ?? used)[resource], allocatable[resource]);
  const figure = resource === "pods" ? format(used.pods) : formatPercent(now);
  const change = before ? `, from ${format(before[resource])}` : "";
  const description = `${label}: ${format(used[resource])} ${resource === "pods" ? "" : "requested "}of ${format(allocatable[resource])}${change}`;
  return (
    <span role="img" aria-label={description} title={description} className="flex items-center gap-2 text-xs">
      {labelled && (
        <span className="text-muted w-8 shrink-0 whitespace-nowrap">{resource === "memory" ? "Mem" : label}</span>
      )}
      <span
        data-tone={now >= NEARLY_FULL ? "warn" : "neutral"}
        className="bg-line flex h-1.5 min-w-6 flex-1 overflow-hidden rounded-full"
      >
        <span className="bg-fill shrink-0" style={{ width: formatPercent(Math.min(now, earlier)) }} />
        {now > earlier && <span className="bg-accent ml-px" style={{ width: formatPercent(now - earlier) }} />}
      </span>
      <span className={clsx("shrink-0 whitespace-nowrap tabular-nums", before ? "w-18 text-right" : "w-8")}>
        {before && <span className="text-muted">{Math.round(earlier * 100)} → </span>}
        {figure}
      </span>
    </span>
  );
}
