import { compareNames, formatAge } from "@/components/ui/format";
import { listed } from "@/lib/api/common";
import { cordonEntries } from "@/lib/api/cordons";
import { OUT_OF_SERVICE } from "@/lib/api/marks";
import type { NodeRow } from "@/lib/api/nodes";

/** A cordon that has stood this long may have been forgotten. */
const LONG_CORDON_MS = 2 * 24 * 3600_000;

/** The most urgent first. */
const KINDS = ["termination-notice", "unreachable", "not-ready", "condition", "left-behind", "long-cordon"] as const;

/** Why a node needs a person. */
export interface Concern {
  node: NodeRow;
  kind: (typeof KINDS)[number];
  summary: string;
  since?: number;
}

export function concernOf(node: NodeRow, now: number): Concern | undefined {
  if (node.trouble) return { node, ...node.trouble };
  if (node.leftBehind.length > 0) {
    const effect = node.leftBehind.includes(OUT_OF_SERVICE) ? "it takes no pods" : "load balancers send it no traffic";
    return {
      node,
      kind: "left-behind",
      summary: `It is uncordoned but still has ${listed(node.leftBehind)}, so ${effect}`,
    };
  }
  const at = cordonEntries(node)[0]?.at;
  const age = at === undefined ? 0 : now - new Date(at).getTime();
  return age >= LONG_CORDON_MS
    ? { node, kind: "long-cordon", summary: `It has been cordoned for ${formatAge(age)}` }
    : undefined;
}

export const concernsOf = (nodes: NodeRow[], now: number): Concern[] =>
  nodes
    .flatMap((node) => concernOf(node, now) ?? [])
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || compareNames(a.node.name, b.node.name));
