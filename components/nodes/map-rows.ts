import { compareNames } from "@/components/ui/format";
import { groupBy } from "@/lib/api/group";
import type { NodeRow } from "@/lib/api/nodes";

/** A group's heading, with all its nodes, or one line of its tiles. */
export interface MapRow {
  key: string;
  heading?: string;
  nodes: NodeRow[];
}

export function mapRows(nodes: NodeRow[], group: "zone" | "pool", columns: number): MapRow[] {
  return [...groupBy(nodes, (node) => node[group] ?? `No ${group}`)]
    .sort(([a], [b]) => compareNames(a, b))
    .flatMap(([heading, members]) => [
      { key: heading, heading, nodes: members },
      ...Array.from({ length: Math.ceil(members.length / columns) }, (_, line) => ({
        key: `${heading}/${line}`,
        nodes: members.slice(line * columns, (line + 1) * columns),
      })),
    ]);
}
