import { Fragment, type ReactNode } from "react";
import { previewPath } from "@/components/api/paths";
import { VerdictLine } from "@/components/nodes/node-state";
import { useNodes } from "@/components/nodes/queries";
import { Link } from "@/components/ui/link";
import { VERDICTS } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { type Column, Table } from "@/components/ui/table";
import type { Check, CheckEntry } from "@/lib/api/preview";
import { poolName, spareOf } from "@/lib/api/readiness";

const MOST_LINKS = 4;

/** A column's name beside its cell, for a phone, where the headers of wrapped cells are out of sight. */
function Labelled({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex gap-2">
      <span className="text-muted w-14 shrink-0 md:hidden">{name}</span>
      <div className="min-w-0">{children}</div>
    </div>
  );
}

const ON: Column<{ nodes: string[] }> = {
  name: "On",
  className: "md:flex-3",
  wraps: true,
  cell: ({ nodes }) => (
    <Labelled name="On">
      {nodes.slice(0, MOST_LINKS).map((node) => (
        <Fragment key={node}>
          <Link href={previewPath([node])} className="mr-1.5 inline-block max-w-full rounded py-0.5 underline">
            {node}
          </Link>{" "}
        </Fragment>
      ))}
      {nodes.length > MOST_LINKS && `and ${nodes.length - MOST_LINKS} more`}
    </Labelled>
  ),
};

const OTHERS: Column<Check["others"][number]>[] = [
  { name: "Verdict", className: "w-20", cell: ({ verdict }) => <Status look={VERDICTS[verdict]} /> },
  { name: "What happens", className: "md:flex-11", wraps: true, cell: ({ title }) => title },
  ON,
];

const WORKLOADS: Column<Check["workloads"][number]>[] = [
  { name: "Workload", className: "flex-3", cell: ({ workload }) => <Name of={workload} /> },
  { name: "Verdict", className: "w-20", cell: ({ verdict }) => <Status look={VERDICTS[verdict]} /> },
  { name: "What happens", className: "md:flex-6", wraps: true, cell: ({ titles }) => titles.join(" ") },
  {
    name: "Owner",
    className: "md:flex-2",
    wraps: true,
    cell: ({ contact }) => <Labelled name="Owner">{contact}</Labelled>,
  },
  ON,
];

const POOLS: Column<Check["pools"][number]>[] = [
  { name: "Pool", className: "flex-1 font-medium", cell: (pool) => <Name of={poolName(pool)} /> },
  { name: "Nodes", className: "w-12 text-right tabular-nums", cell: ({ nodes }) => nodes },
  { name: "Spare", className: "w-20 text-right tabular-nums", cell: spareOf },
  {
    name: "Autoscaling",
    className: "text-muted md:ml-6 md:flex-3",
    wraps: true,
    cell: ({ growth }) => growth.join(" ") || "No autoscaler is known",
  },
];

export function ReadinessTables({
  check: { workloads, others, pools, zones, unreadable },
}: {
  check: Check;
}): ReactNode {
  const nodes = useNodes().value?.nodes ?? [];
  type Zone = Check["zones"][number];
  const fate = (name: string, entryOf: (zone: Zone) => CheckEntry | undefined, lose?: true): Column<Zone> => ({
    name,
    className: "md:flex-3",
    wraps: true,
    cell: (zone) => {
      const entry = entryOf(zone);
      const members = nodes.filter((node) => node.zone === zone.name).map((node) => node.name);
      return (
        <Labelled name={name}>
          {entry ? (
            <Link
              href={previewPath(members, { lose })}
              className="block w-fit max-w-full rounded py-0.5 hover:underline"
            >
              <VerdictLine drain={entry} />
            </Link>
          ) : (
            "Not checked"
          )}
        </Labelled>
      );
    },
  });
  const zoneColumns: Column<Zone>[] = [
    { name: "Zone", className: "flex-1 font-medium", cell: ({ name }) => <Name of={name} /> },
    fate("Drained", (zone) => zone),
    fate("Lost", ({ lost }) => lost, true),
  ];
  return (
    <div className="grid grid-cols-1 gap-7">
      <Section
        title="Workloads"
        note={
          workloads.length > 0
            ? "Those that block a drain or are harmed by one"
            : unreadable.length > 0
              ? "None is known to block a drain or be harmed by one"
              : "None blocks a drain or is harmed by one"
        }
      >
        {workloads.length > 0 && (
          <Table label="Workloads" columns={WORKLOADS} rows={workloads} keyOf={({ workload }) => workload.uid} />
        )}
      </Section>
      {others.length > 0 && (
        <Section title="Other risks and blockers">
          <Table label="Other risks and blockers" columns={OTHERS} rows={others} keyOf={({ title }) => title} />
        </Section>
      )}
      <Section title="Pools" note="Spare nodes can be away together, with a place for each of their pods">
        <Table label="Pools" columns={POOLS} rows={pools} keyOf={({ name }) => name} />
      </Section>
      {zones.length > 0 && (
        <Section title="Zones" note="A drain asks the budgets and goes in steps. A loss does neither">
          <Table label="Zones" columns={zoneColumns} rows={zones} keyOf={({ name }) => name} />
        </Section>
      )}
    </div>
  );
}
