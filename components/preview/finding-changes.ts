import { useState } from "react";
import { causeIdOf, covers } from "@/lib/api/acceptance";
import type { Finding } from "@/lib/api/preview";

export interface Tracked {
  finding: Finding;
  change?: "new" | "resolved";
}

/** Findings keep their places, so that nothing moves under the reader: new ones come last, and resolved ones stay. One that has grown counts as new. */
export function track(before: readonly Tracked[], findings: readonly Finding[]): Tracked[] {
  const unseen = new Map(findings.map((finding) => [causeIdOf(finding.id), finding]));
  const kept = before.flatMap(({ finding, change }): Tracked[] => {
    const current = unseen.get(causeIdOf(finding.id));
    unseen.delete(causeIdOf(finding.id));
    if (current) return [{ finding: current, change: covers(finding.id, current.id) ? change && "new" : "new" }];
    return change === "new" ? [] : [{ finding, change: "resolved" }];
  });
  return [...kept, ...[...unseen.values()].map((finding): Tracked => ({ finding, change: "new" }))];
}

export const untracked = (findings: readonly Finding[]): Tracked[] => findings.map((finding) => ({ finding }));

/** Marks what has changed since the first findings of a series. */
export function useTracked(findings: readonly Finding[], series?: string): Tracked[] {
  const [last, setLast] = useState(() => ({ findings, series, tracked: untracked(findings) }));
  if (last.findings === findings && last.series === series) return last.tracked;
  const tracked = last.series === series ? track(last.tracked, findings) : untracked(findings);
  setLast({ findings, series, tracked });
  return tracked;
}
