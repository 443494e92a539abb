import type { ReactNode } from "react";
import { RESOURCES } from "@/components/ui/format";
import { Meter } from "@/components/ui/meter";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { NodeLoad } from "@/lib/api/preview";

const COLUMNS: Column<NodeLoad>[] = [
  { name: "Node", className: "flex-1 font-medium", cell: ({ node }) => <Name of={node} /> },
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
