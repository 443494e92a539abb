import { Check, Diff } from "lucide-react";
import type { ReactNode } from "react";
import { untracked } from "@/components/preview/finding-changes";
import { Findings } from "@/components/preview/findings";
import { formatDuration } from "@/components/ui/format";
import { OUTCOMES } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { Table, type Column } from "@/components/ui/table";
import { useNow } from "@/components/ui/time";
import { downtime } from "@/lib/api/record";
import type { RunPod, RunView, RunWorkload } from "@/lib/api/runs";

/** Another node than the likeliest is no miss: the scheduler breaks ties at random. */
const differs = ({ predicted, actual }: RunPod): boolean =>
  actual !== undefined && actual.outcome !== predicted?.outcome;

const fate = (name: string, side: "predicted" | "actual", absent: string): Column<RunPod> => ({
  name,
  className: "md:flex-3",
  wraps: true,
  cell: ({ [side]: fate, node }) => (
    <div className="flex gap-2">
      <span className="text-muted w-16 shrink-0 md:hidden">{name}</span>
      {fate ? (
        <Status
          look={OUTCOMES[fate.outcome]}
          detail={
            fate.target &&
            (fate.target === node && fate.outcome === "moves"
              ? "away, and back after this node's maintenance"
              : `to ${fate.target}`)
          }
        />
      ) : (
        <span className="text-muted">{absent}</span>
      )}
    </div>
  ),
});

const POD_COLUMNS: Column<RunPod>[] = [
  { name: "Pod", className: "flex-4", cell: (pod) => <Name of={pod} /> },
  fate("Predicted", "predicted", "Not in the preview"),
  fate("Actual", "actual", "Not known"),
  {
    name: "Outcome",
    className: "w-28",
    cell: (pod) =>
      pod.actual && (
        <Status
          look={
            differs(pod)
              ? { label: "Differs", tone: "warn", icon: Diff }
              : { label: "As predicted", tone: "neutral", icon: Check }
          }
        />
      ),
  },
];

const figure = (name: string, valueOf: (workload: RunWorkload) => ReactNode, className = ""): Column<RunWorkload> => ({
  name,
  className: `w-14 text-right tabular-nums max-md:whitespace-normal! md:w-28 ${className}`,
  cell: valueOf,
});

export function Comparison({ run }: { run: RunView }): ReactNode {
  const now = useNow(run.endedAt);
  const downFor = ({ outages }: RunWorkload): number => downtime(run, outages, now).ms;
  const workloadColumns: Column<RunWorkload>[] = [
    { name: "Workload", className: "flex-1", cell: ({ workload }) => <Name of={workload} /> },
    figure("Ready before", ({ readyBefore }) => readyBefore, "max-md:hidden"),
    figure("Predicted lowest", ({ predictedLowest }) => predictedLowest),
    figure("Actual lowest", ({ readyLowest }) => readyLowest),
    figure(run.endedAt === undefined ? "Ready now" : "Ready after", ({ ready }) => ready, "max-md:hidden"),
    figure("Outage", (workload) =>
      workload.outages.length > 0 ? (
        <strong className="text-bad">
          {downtime(run, workload.outages, now).atLeast && "at least "}
          {formatDuration(downFor(workload))}
        </strong>
      ) : workload.ready === 0 ? (
        <strong className="text-bad">Never Ready</strong>
      ) : (
        <span className="text-muted">{run.gaps.length > 0 ? "None observed" : "None"}</span>
      ),
    ),
  ];
  const known = run.pods.filter(({ actual }) => actual).length;
  const missed = run.pods.filter(differs);
  return (
    <div className="grid grid-cols-1 gap-7">
      <Section title="Workloads">
        <Table
          label="Workloads, predicted and actual"
          columns={workloadColumns}
          rows={run.workloads.toSorted((a, b) => downFor(b) - downFor(a))}
          keyOf={({ workload }) => workload.uid}
        />
      </Section>
      <Section title="Pods" note={known > 0 && `${known - missed.length} of ${known} outcomes as predicted`}>
        <Table
          label="Pods, predicted and actual"
          columns={POD_COLUMNS}
          rows={[...missed, ...run.pods.filter((pod) => !differs(pod))]}
          keyOf={({ uid }) => uid}
        />
      </Section>
      {run.accepted.length > 0 && (
        <Section title="Accepted findings">
          <Findings findings={untracked(run.accepted)} />
        </Section>
      )}
    </div>
  );
}
