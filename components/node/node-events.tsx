import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { type Column, Table } from "@/components/ui/table";
import { Ago } from "@/components/ui/time";
import type { NodeEvent } from "@/lib/api/nodes";
import { useNodeEvents } from "./queries";

const COLUMNS: Column<NodeEvent>[] = [
  {
    name: "Event",
    className: "flex-1",
    cell: ({ warning, reason }) => (
      <Status
        look={
          warning
            ? { label: `Warning: ${reason}`, tone: "warn", icon: TriangleAlert }
            : { label: reason, tone: "neutral", icon: Info }
        }
      />
    ),
  },
  {
    name: "Message",
    className: "md:flex-2",
    wraps: true,
    cell: ({ message, source, count }) => (
      <>
        {message}{" "}
        <span className="text-muted">{[source, count > 1 && `${count} times`].filter(Boolean).join(", ")}</span>
      </>
    ),
  },
  { name: "Last seen", className: "text-muted w-16 text-right", cell: ({ at }) => <Ago time={at} /> },
];

export function NodeEvents({ name }: { name: string }): ReactNode {
  const { data, error } = useNodeEvents(name);
  const absence =
    error?.message ?? (data ? (data.unavailable ?? "The cluster has no recent event of this node.") : "Reading…");
  return (
    <Section title="Events">
      {data?.events.length ? (
        <Table label="Events" columns={COLUMNS} rows={data.events} keyOf={(event) => JSON.stringify(event)} />
      ) : (
        <p className="card text-muted p-4">{absence}</p>
      )}
    </Section>
  );
}
