import type { ReactNode } from "react";
import { runPath } from "@/components/api/paths";
import { runLook } from "@/components/drain/run-looks";
import { runMessage, runTitle } from "@/components/drain/run-phrases";
import { formatEstimate } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Line, Name } from "@/components/ui/name";
import { Status } from "@/components/ui/status";
import { Table, type Column } from "@/components/ui/table";
import { Ago, Elapsed } from "@/components/ui/time";
import { listed } from "@/lib/api/common";
import { waysOutWords, whoRan } from "@/lib/api/record";
import type { RunSummary } from "@/lib/api/runs";

const RUN: Column<RunSummary>[] = [
  {
    name: "Run",
    className: "flex-3",
    cell: (run) => (
      <>
        <Link href={runPath(run.id)} className="block rounded font-medium after:absolute after:inset-0">
          <Name of={runTitle(run, listed)} />
        </Link>
        <Line muted>{[whoRan(run), run.reason].filter(Boolean).join(": ")}</Line>
      </>
    ),
  },
  { name: "State", className: "md:w-36", cell: (run) => <Status look={runLook(run)} /> },
];

const DETAIL: Column<RunSummary>[] = [
  {
    name: "Outcome",
    className: "text-muted flex-4 max-lg:hidden",
    cell: (run) => <Line>{[waysOutWords(run), runMessage(run)].filter(Boolean).join(" ")}</Line>,
  },
  {
    name: "Estimated",
    className: "text-muted w-24 text-right max-md:hidden",
    cell: ({ estimatedSeconds }) => estimatedSeconds > 0 && formatEstimate(estimatedSeconds),
  },
];

const TIMES: Column<RunSummary>[] = [
  {
    name: "Took",
    className: "w-16 text-right max-md:hidden",
    cell: ({ startedAt, endedAt }) => startedAt !== undefined && <Elapsed from={startedAt} to={endedAt} />,
  },
  { name: "When", className: "text-muted w-16 text-right", cell: (run) => <Ago time={run.createdAt} /> },
];

export function RunTable({ runs, compact }: { runs: RunSummary[]; compact?: boolean }): ReactNode {
  return (
    <Table
      label="Runs"
      columns={[...RUN, ...(compact ? [] : DETAIL), ...TIMES]}
      rows={runs}
      keyOf={({ id }) => id}
      rowHeight={50}
      rowClassName={() => "hover:bg-page"}
    />
  );
}
