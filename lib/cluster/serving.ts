/** A workload's Ready replicas over a drain, simulated or real. */
export interface ReadyCounts {
  had: number;
  lowest: number;
  endsWith: number;
  /** What its owner asks for by the end, where that is known. A workload that was scaled down has lost nothing. */
  wanted?: number;
}

export type ServingBreach = "outage" | "fewer";

/** Every workload that served keeps serving, and ends with as many Ready replicas as it had. */
export function breachesOf({ had, lowest, endsWith, wanted = had }: ReadyCounts): ServingBreach[] {
  const due = Math.min(had, wanted);
  const breaches: ServingBreach[] = [];
  if (due > 0 && lowest === 0) breaches.push("outage");
  if (endsWith < due) breaches.push("fewer");
  return breaches;
}
