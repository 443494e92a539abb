import type { ReactNode } from "react";
import { Checkbox } from "@/components/ui/checkbox";
import type { NodeRow } from "@/lib/api/nodes";
import type { Selection } from "./use-view";

/** Selects one node or a group of them. */
export function SelectBox({
  label,
  nodes,
  selection,
}: {
  label: string;
  nodes: NodeRow[];
  selection: Selection;
}): ReactNode {
  const chosen = nodes.filter(({ name }) => selection.names.has(name)).length;
  return (
    <Checkbox
      aria-label={`Select ${label}`}
      checked={chosen > 0 && (chosen === nodes.length || "indeterminate")}
      onChange={(checked) => selection.set(nodes, checked)}
    />
  );
}

export const SELECTED = "bg-accent/6";
