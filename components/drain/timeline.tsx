import clsx from "clsx";
import { scaleLinear, scaleUtc, type ScaleLinear } from "d3-scale";
import { useMemo, type ReactNode } from "react";
import { formatDuration } from "@/components/ui/format";
import type { Tone } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Status } from "@/components/ui/status";
import { Table, type Column } from "@/components/ui/table";
import { useNow } from "@/components/ui/time";
import { watchedUntil } from "@/lib/api/record";
import { hasEnded, type RunView } from "@/lib/api/runs";
import { lanesOf, reachOf, type Lane, type Stage } from "./lanes";
import { podState } from "./pod-state";

const SHORTEST_AXIS_MS = 5000;

/** Each stage has its own row within the lane and its own texture, as they can overlap. */
const STAGES: Record<Stage, { label: string; tone: Tone; bar: string; top: string }> = {
  stopping: { label: "Old pod stopping", tone: "neutral", bar: "bg-fill/60 h-1.5", top: "top-1" },
  unplaced: { label: "Replacement pending", tone: "warn", bar: "hatched h-2", top: "top-3" },
  starting: { label: "Replacement starting", tone: "accent", bar: "bg-fill h-2", top: "top-3" },
  outage: { label: "Workload down", tone: "bad", bar: "bg-fill h-0.75", top: "top-5.5" },
};

interface Axis {
  /** From milliseconds after a lane's origin to a percentage of the width. */
  x: ScaleLinear<number, number>;
  ticks: number[];
  now: number;
}

function useAxis(run: RunView, lanes: Lane[]): Axis {
  const { endedAt, estimatedSeconds, options } = run;
  const now = useNow(watchedUntil(run));
  const expected = endedAt === undefined && !options.roll ? estimatedSeconds * 1000 : 0;
  const length = Math.max(SHORTEST_AXIS_MS, reachOf(lanes, now) * 1.04, expected);
  // A time scale puts ticks on whole seconds, minutes and hours.
  const ticks = scaleUtc([0, length], [0, 1]).ticks(5).map(Number);
  return {
    x: scaleLinear([0, length], [0, 100]).clamp(true),
    ticks: ticks.filter((tick) => tick < length * 0.93),
    now,
  };
}

export function Timeline({ run }: { run: RunView }): ReactNode {
  const lanes = useMemo(() => lanesOf(run), [run]);
  const axis = useAxis(run, lanes);
  const columns: Column<Lane>[] = [
    {
      name: "Pod",
      className: "flex-3",
      cell: ({ pod }) => (
        <>
          <Name of={pod} />
          {run.nodes.length > 1 && <Name of={pod.node} muted />}
        </>
      ),
    },
    {
      name: "Timeline",
      header: <Ticks axis={axis} />,
      className: "md:flex-6 md:-my-1.5 md:self-stretch flex items-center",
      wraps: true,
      cell: (lane) => <Track lane={lane} axis={axis} />,
    },
    { name: "State", className: "flex-3", cell: ({ pod }) => <Status {...podState(pod, hasEnded(run.state))} /> },
  ];
  return (
    <>
      <Table label="Timeline" columns={columns} rows={lanes} keyOf={({ pod }) => pod.uid} />
      <ul aria-label="Legend" className="text-muted flex flex-wrap gap-x-5 gap-y-1 text-xs">
        {Object.values(STAGES).map(({ label, tone, bar }) => (
          <li key={label} data-tone={tone} className="flex items-center gap-1.5">
            <span className={clsx("w-5 rounded-xs", bar)} /> {label}
          </li>
        ))}
        <li className="flex items-center gap-1.5">
          <span className="bg-good size-2 rounded-full" /> Ready
        </li>
        {run.options.roll && <li className="ml-auto">Times count from the start of each node's drain</li>}
      </ul>
    </>
  );
}

function Ticks({ axis: { x, ticks } }: { axis: Axis }): ReactNode {
  return (
    <span className="relative h-4 w-full font-normal">
      <span className="sr-only">Timeline</span>
      {ticks.map((tick) => (
        <span key={tick} aria-hidden className="absolute -translate-x-1/2" style={{ left: `${x(tick)}%` }}>
          {formatDuration(tick)}
        </span>
      ))}
    </span>
  );
}

function Track({ lane: { pod, origin, spans }, axis: { x, ticks, now } }: { lane: Lane; axis: Axis }): ReactNode {
  const words = spans.map(
    ({ stage, from, to, atLeast = to === undefined }) =>
      `${STAGES[stage].label}: ${atLeast ? "at least " : ""}${formatDuration((to ?? now) - from)}`,
  );
  if (pod.detachedAt !== undefined) words.push(`Volumes detached after ${formatDuration(pod.detachedAt - origin)}`);
  const description = words.join(". ") || "Not begun";
  const readyAt = pod.replacement?.readyAt;
  return (
    <div
      role="img"
      aria-label={description}
      title={description}
      className="relative flex w-full items-center self-stretch"
    >
      {ticks.map((tick) => (
        <span key={tick} className="bg-line/70 absolute inset-y-0 w-px" style={{ left: `${x(tick)}%` }} />
      ))}
      <div className="relative h-7 w-full">
        {spans.map(({ stage, from, to = now }) => (
          <span
            key={`${stage} ${from}`}
            data-tone={STAGES[stage].tone}
            className={clsx("absolute min-w-0.5 rounded-xs", STAGES[stage].bar, STAGES[stage].top)}
            style={{ left: `${x(from - origin)}%`, width: `${Math.max(0, x(to - origin) - x(from - origin))}%` }}
          />
        ))}
        {readyAt !== undefined && (
          <span
            className="bg-good ring-surface absolute top-2.75 size-2.5 -translate-x-1/2 rounded-full ring-2"
            style={{ left: `${x(readyAt - origin)}%` }}
          />
        )}
      </div>
    </div>
  );
}
