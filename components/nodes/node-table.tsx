import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { nodePath, previewPath } from "@/components/api/paths";
import { ButtonLink } from "@/components/ui/button";
import { RESOURCES } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Meter } from "@/components/ui/meter";
import { Line } from "@/components/ui/name";
import { Status } from "@/components/ui/status";
import { type Column, Table } from "@/components/ui/table";
import type { Load } from "@/lib/api/common";
import type { NodeRow } from "@/lib/api/nodes";
import type { Order } from "./filter";
import { cordonWords, nodeLook, placeWords, VerdictLine } from "./node-state";
import type { Phases } from "./queries";
import { SelectBox, SELECTED } from "./select-box";
import { type Selection, useLayout } from "./use-view";

export interface NodeViewProps {
  nodes: NodeRow[];
  phases: Phases;
  selection: Selection;
}

export function NodeTable({ nodes, phases, selection }: NodeViewProps): ReactNode {
  const [{ sort, descending }, setLayout] = useLayout();

  const sortable = (name: string, order: Order): Pick<Column<NodeRow>, "name" | "header" | "sorted"> => {
    const isSorted = sort === order;
    const Arrow = descending ? ArrowDown : ArrowUp;
    return {
      name,
      sorted: isSorted ? (descending ? "descending" : "ascending") : undefined,
      header: (
        <button
          onClick={() => void setLayout({ sort: order, descending: isSorted && !descending })}
          className="hover:text-ink flex h-6 items-center gap-1 rounded"
        >
          {name}
          {isSorted && <Arrow className="size-3" />}
        </button>
      ),
    };
  };

  const load = (resource: keyof Load, className: string): Column<NodeRow> => ({
    ...sortable(RESOURCES[resource].label, resource),
    className,
    cell: (node) => <Meter resource={resource} used={node.requested} allocatable={node.allocatable} />,
  });

  const columns: Column<NodeRow>[] = [
    {
      name: "Select",
      header: <SelectBox label="all nodes shown" nodes={nodes} selection={selection} />,
      className: "w-4",
      cell: (node) => <SelectBox label={node.name} nodes={[node]} selection={selection} />,
    },
    {
      ...sortable("Node", "name"),
      className: "flex-1",
      cell: (node) => (
        <>
          <Link href={nodePath(node.name)} className="block w-fit max-w-full rounded font-medium hover:underline">
            <Line>{node.name}</Line>
          </Link>
          <Line muted>{placeWords(node)}</Line>
        </>
      ),
    },
    {
      ...sortable("If drained", "verdict"),
      className: "md:flex-1 max-md:pl-7",
      wraps: true,
      cell: (node) => <VerdictLine drain={node.drain} />,
    },
    {
      ...sortable("Status", "status"),
      className: "max-md:max-w-36 md:w-36",
      cell: (node) => (
        <>
          <Status look={nodeLook(node, phases.get(node.name))} />
          <Line muted>{cordonWords(node)}</Line>
        </>
      ),
    },
    load("cpu", "w-25 max-lg:hidden"),
    load("memory", "w-25 max-lg:hidden"),
    load("pods", "w-20 max-xl:hidden"),
    {
      ...sortable("Version", "version"),
      className: "w-24 max-xl:hidden",
      cell: (node) => (
        <>
          <Line>{node.kubeletVersion}</Line>
          <Line muted>{node.kernelVersion}</Line>
        </>
      ),
    },
    {
      name: "Actions",
      header: <span className="sr-only">Actions</span>,
      className: "w-16 text-right",
      cell: ({ name }) => (
        <ButtonLink href={previewPath([name])} size="small" aria-label={`Preview draining ${name}`}>
          Preview
        </ButtonLink>
      ),
    },
  ];

  return (
    <Table
      label="Nodes"
      columns={columns}
      rows={nodes}
      keyOf={({ name }) => name}
      rowHeight={50}
      rowClassName={({ name }) => (selection.names.has(name) ? SELECTED : "hover:bg-page")}
    />
  );
}
