import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { formatDuration, formatMoment } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { type Column, Table } from "@/components/ui/table";
import { listed } from "@/lib/api/common";
import type { RunView } from "@/lib/api/runs";

type Decision = RunView["decisions"][number] & { index: number };

const COLUMNS: Column<Decision>[] = [
  { name: "When", className: "text-muted w-44 tabular-nums", cell: ({ at }) => formatMoment(at) },
  { name: "What", className: "md:flex-1", wraps: true, cell: ({ text }) => text },
];

export function Decisions({ run }: { run: RunView }): ReactNode {
  const rows = run.decisions.map((decision, index) => ({ ...decision, index }));
  return (
    <Section title="Decisions">
      <Table label="Decisions" columns={COLUMNS} rows={rows} keyOf={({ index }) => `${index}`} />
    </Section>
  );
}

/** When nobody was watching, and what that means for the times on the page. */
export function Gaps({ run: { gaps } }: { run: RunView }): ReactNode {
  if (gaps.length === 0) return null;
  const spans = gaps.map(({ from, to }) =>
    to === undefined
      ? `since ${formatMoment(from)}`
      : `for about ${formatDuration(to - from)} from ${formatMoment(from)}`,
  );
  return (
    <Notice look={{ label: "Not observed", tone: "warn", icon: Unplug }}>
      {listed(spans)}: Sluice was interrupted, or could not reach the cluster. Times within that are the cluster's own,
      where it keeps any.
    </Notice>
  );
}
