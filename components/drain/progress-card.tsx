import { Progress } from "radix-ui";
import type { ReactNode } from "react";
import { formatEstimate, formatNumber, formatPercent } from "@/components/ui/format";
import { VERDICTS } from "@/components/ui/look";
import { Stat, Stats } from "@/components/ui/stats";
import { StatusIcon } from "@/components/ui/status";
import { Elapsed, useNow } from "@/components/ui/time";
import { count } from "@/lib/api/common";
import { timeLeft, waysOutWords } from "@/lib/api/record";
import { hasEnded, type RunView } from "@/lib/api/runs";
import { PHASES, runLook } from "./run-looks";
import { runMessage } from "./run-phrases";

export function ProgressCard({ run }: { run: RunView }): ReactNode {
  const { progress, nodes, startedAt, endedAt } = run;
  const look = runLook(run);
  const now = useNow(endedAt);
  const isOver = hasEnded(run.state);
  const hasEstimate = run.accepted.every(({ severity }) => severity !== "blocker");
  const empty = nodes.filter(({ emptyAt }) => emptyAt !== undefined).length;
  const remaining = nodes.reduce((sum, node) => sum + (node.remaining?.length ?? 0), 0);
  const short = run.workloads.filter(({ ready, readyBefore }) => ready < readyBefore).length;
  return (
    <section aria-label="Progress" data-tone={look.tone} className="card border-fill/35 overflow-clip">
      <div className="bg-fill/7 grid grid-cols-1 gap-3 border-b p-4 md:p-5">
        <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-1">
          <div className="flex min-w-0 flex-1 basis-72 items-start gap-3.5">
            <StatusIcon look={look} className="mt-0.5 size-7" />
            <div className="min-w-0">
              <h2 aria-live="polite" className="text-tone text-2xl font-semibold tracking-tight">
                {look.label}
              </h2>
              <p className="text-base">{runMessage(run)}</p>
              <p className="text-warn text-base font-medium">{waysOutWords(run)}</p>
            </div>
          </div>
          {!isOver && (
            <p className="text-muted tabular-nums">
              {timeLeft(run, now)} · <span className="text-ink font-semibold">{formatPercent(progress.fraction)}</span>
            </p>
          )}
        </div>
        {!isOver && (
          <Progress.Root
            aria-label="Overall progress"
            value={Math.round(progress.fraction * 100)}
            className="bg-fill/15 h-1.5 overflow-hidden rounded-full"
          >
            <Progress.Indicator
              className="bg-fill h-full rounded-full transition-transform duration-500"
              style={{ transform: `translateX(${100 * (progress.fraction - 1)}%)` }}
            />
          </Progress.Root>
        )}
      </div>
      <Stats>
        <Stat label="Pods gone" note={`${formatNumber(progress.replaced)} replaced`}>
          {formatNumber(progress.gone)} of {formatNumber(progress.pods)}
        </Stat>
        <Milestone
          label={nodes.length === 1 ? "Node empty" : "Nodes empty"}
          run={run}
          at={run.emptyAt}
          isUnobserved={run.emptyUnobserved}
          isMissed={remaining > 0}
          meanwhile={
            remaining > 0
              ? `${count(remaining, "pod")} stayed`
              : nodes.length > 1 && `${empty} of ${nodes.length}${isOver ? "" : " so far"}`
          }
        />
        <Milestone
          label="Workloads recovered"
          run={run}
          at={run.recoveredAt}
          meanwhile={
            short > 0
              ? `${short} short of replicas${isOver ? " when it ended" : ""}`
              : progress.gone > 0 && !isOver && "none is short now"
          }
        />
        <Stat
          label={isOver ? "Took" : "Elapsed"}
          note={hasEstimate && `estimated ${formatEstimate(run.estimatedSeconds)}`}
        >
          {startedAt === undefined ? "Not begun" : <Elapsed from={startedAt} to={endedAt} />}
        </Stat>
      </Stats>
    </section>
  );
}

interface MilestoneProps {
  label: string;
  run: RunView;
  at?: number;
  /** It came at some time before `at`. */
  isUnobserved?: boolean;
  /** It will not come by itself. */
  isMissed?: boolean;
  meanwhile: string | false;
}

function Milestone({ label, run, at, isUnobserved, isMissed, meanwhile }: MilestoneProps): ReactNode {
  if (isMissed) {
    return (
      <Stat label={label} note={meanwhile}>
        <StatusIcon look={VERDICTS.risky} className="size-4" /> No
      </Stat>
    );
  }
  if (at === undefined) {
    return (
      <Stat label={label} note={meanwhile}>
        <StatusIcon look={PHASES.waiting} className="size-4" />
        <span className="text-muted">{hasEnded(run.state) ? "Not reached" : "Not yet"}</span>
      </Stat>
    );
  }
  const after = (
    <>
      after <Elapsed from={run.startedAt ?? run.createdAt} to={at} />
    </>
  );
  return (
    <Stat label={label} note={isUnobserved ? "time not observed" : after}>
      <StatusIcon look={PHASES.done} className="size-4" /> Yes
    </Stat>
  );
}
