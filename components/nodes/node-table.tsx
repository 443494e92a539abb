import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { nodePath, previewPath } from "@/components/api/paths";
import { ButtonLink } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Meter } from "@/components/ui/meter";
import { Line, Name } from "@/components/ui/name";
import { Status } from "@/components/ui/status";
import { type Column, Table } from "@/components/ui/table";
import type { Load } from "@/lib/api/common";
import type { NodeRow } from "@/lib/api/nodes";
import { type Order, ORDER_LABELS } from "./filter";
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

  const sortable = (order: Order): Pick<Column<NodeRow>, "name" | "header" | "sorted"> => {
    const name = ORDER_LABELS[order];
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
    ...sortable(resource),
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
      ...sortable("name"),
      className: "flex-1",
      cell: (node) => (
        <>
          <Link href={nodePath(node.name)} className="block w-fit max-w-full rounded font-medium hover:underline">
            <Name of={node.name} />
          </Link>
          <Name of={placeWords(node)} muted />
          {(sort === "cpu" || sort === "memory" || sort === "pods") && (
            <div className={sort === "pods" ? "xl:hidden" : "lg:hidden"}>
              <Meter resource={sort} used={node.requested} allocatable={node.allocatable} labelled />
            </div>
          )}
        </>
      ),
    },
    {
      ...sortable("verdict"),
      className: "md:flex-1 max-md:pl-7",
      wraps: true,
      cell: ({ name, drain }) => (
        <Link href={previewPath([name])} className="block w-fit max-w-full rounded py-0.5 hover:underline">
          <VerdictLine drain={drain} />
        </Link>
      ),
    },
    {
      ...sortable("status"),
      className: "max-md:max-w-36 md:w-36",
      cell: (node) => (
        <>
          <Status look={nodeLook(node, phases.get(node.name)?.look)} />
          <Line muted>{cordonWords(node)}</Line>
        </>
      ),
    },
    load("cpu", "w-25 max-lg:hidden"),
    load("memory", "w-25 max-lg:hidden"),
    load("pods", "w-20 max-xl:hidden"),
    {
      ...sortable("version"),
      className: "w-28 max-xl:hidden",
      cell: (node) => (
        <>
          <Name of={node.kubeletVersion} />
          <Name of={node.kernelVersion} muted />
        </>
      ),
    },
    {
      name: "Actions",
      header: <span className="sr-only">Actions</span>,
      className: "w-16 text-right max-md:hidden",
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
