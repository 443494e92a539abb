import type { Fix } from "./what-if";

/** A fix, what it costs and what it leads to. */
export function fixWords({ title, cost, verdict, leaves }: Fix): string {
  const harm = leaves.length > 0 ? ` But then: ${leaves.join(" ")}` : "";
  return `${title}. ${cost}${harm} With it the preview is ${verdict}.`;
}
