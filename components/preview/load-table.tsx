import type { ReactNode } from "react";
import { RESOURCES } from "@/components/ui/format";
import { NEW_NODES } from "@/components/ui/look";
import { Meter } from "@/components/ui/meter";
import { Name } from "@/components/ui/name";
import { Badge } from "@/components/ui/status";
import { type Column, Table } from "@/components/ui/table";
import type { NodeLoad } from "@/lib/api/preview";

const COLUMNS: Column<NodeLoad>[] = [
  {
    name: "Node",
    className: "flex flex-1 flex-wrap items-center gap-x-2 font-medium",
    cell: ({ node, added }) => (
      <>
        <Name of={node} /> {added && <Badge look={NEW_NODES[added]} />}
      </>
    ),
  },
  { name: "Zone", className: "text-muted w-28", cell: ({ zone }) => <Name of={zone} /> },
  ...(["cpu", "memory"] as const).map((resource): Column<NodeLoad> => ({
    name: RESOURCES[resource].label,
    className: "md:w-52",
    wraps: true,
    cell: ({ before, after, allocatable }) => (
      <Meter resource={resource} before={before} used={after} allocatable={allocatable} labelled />
    ),
  })),
];

export function LoadTable({ loads }: { loads: NodeLoad[] }): ReactNode {
  return <Table label="Load before and after" columns={COLUMNS} rows={loads} keyOf={({ node }) => node} />;
}
