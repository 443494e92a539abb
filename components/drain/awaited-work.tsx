import type { ReactNode } from "react";
import { formatDuration, formatMoment } from "@/components/ui/format";
import { Name } from "@/components/ui/name";
import { Section } from "@/components/ui/section";
import { type Column, Table } from "@/components/ui/table";
import { Elapsed, useNow } from "@/components/ui/time";
import type { RunPod, RunView } from "@/lib/api/runs";
import { WayOutButton } from "./blockers";

function Deadline({ at }: { at: number }): ReactNode {
  const left = at - useNow();
  return (
    <time title={formatMoment(at)} className="tabular-nums">
      {left > 0 ? `in ${formatDuration(left)}` : `${formatDuration(-left)} ago`}
    </time>
  );
}

/** The pods that the run lets finish. One whose time is up is a blocker too, and has its ways out there. */
export function AwaitedWork({ run }: { run: RunView }): ReactNode {
  const pods = run.pods.filter(({ work, status }) => work && status === "waiting");
  if (pods.length === 0) return null;
  const columns: Column<RunPod>[] = [
    { name: "Pod", className: "flex-3", cell: (pod) => <Name of={pod} /> },
    { name: "Age", className: "w-20", cell: ({ work }) => work && <Elapsed from={work.startedAt} /> },
    {
      name: "Deadline",
      className: "md:flex-3",
      wraps: true,
      cell: ({ work: { deadlineAt, activeDeadlineAt } = {} }) => (
        <>
          {deadlineAt === undefined ? (
            "No time limit"
          ) : (
            <>
              The wait is up <Deadline at={deadlineAt} />
            </>
          )}
          {activeDeadlineAt !== undefined && (
            <p className="text-muted text-xs">
              Its own deadline is <Deadline at={activeDeadlineAt} />
            </p>
          )}
        </>
      ),
    },
    {
      name: "Ways out",
      className: "flex gap-2 md:w-40 md:justify-end",
      wraps: true,
      cell: (pod) =>
        !pod.wait?.stuck &&
        !pod.pendingWayOut &&
        pod.wait?.waysOut.map((way) => <WayOutButton key={way} run={run} pod={pod} way={way} />),
    },
  ];
  return (
    <Section title="Work to finish" note="When the time is up the run pauses, and evicts none of them unasked.">
      <Table label="Work to finish" columns={columns} rows={pods} keyOf={({ uid }) => uid} rowHeight={52} />
    </Section>
  );
}
