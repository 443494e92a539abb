"use client";

import { Boxes, Unplug } from "lucide-react";
import { useParams } from "next/navigation";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useStaleness } from "@/components/nodes/queries";
import { untracked } from "@/components/preview/finding-changes";
import { Findings } from "@/components/preview/findings";
import { Page } from "@/components/shell/page";
import { RehearsalBadge } from "@/components/shell/rehearsal-badge";
import { useSession } from "@/components/shell/use-session";
import { ErrorState } from "@/components/ui/error-state";
import { formatTime } from "@/components/ui/format";
import { Loading } from "@/components/ui/loading";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { Segmented } from "@/components/ui/segmented";
import { whoRan } from "@/lib/api/record";
import { hasEnded, type RunView } from "@/lib/api/runs";
import { AwaitedWork } from "./awaited-work";
import { Blockers } from "./blockers";
import { Comparison } from "./comparison";
import { Decisions, Gaps } from "./decisions";
import { NotEmpty, StillCordoned } from "./left-behind";
import { NodeHealth } from "./node-health";
import { NodeSteps } from "./node-steps";
import { Outages } from "./outages";
import { ProgressCard } from "./progress-card";
import { useRun } from "./queries";
import { RunControls } from "./run-controls";
import { runTitle, scheduleWords } from "./run-phrases";
import { Timeline } from "./timeline";

const VIEWS = { timeline: "Timeline", comparison: "Predicted and actual" };
const VIEW = parseAsStringLiteral(["timeline", "comparison"]).withDefault("timeline");

const origin = ({ context, createdAt, options, schedule, reason, ...people }: RunView): string =>
  [
    reason,
    `by ${whoRan(people)} in ${context}`,
    formatTime(createdAt),
    `${options.pace} pace${options.surge ? " with surge" : ""}`,
    schedule && scheduleWords(schedule),
  ]
    .filter(Boolean)
    .join(" · ");

export function RunPage(): ReactNode {
  const { value: run, error } = useRun(decodeURIComponent(useParams<{ id: string }>().id));
  const [view, setView] = useQueryState("view", VIEW);
  const session = useSession();
  const hasBanner = useStaleness() !== undefined;
  if (!run)
    return <Page title="Run">{error ? <ErrorState error={error} /> : <Loading label="Reading the run" />}</Page>;
  const isActive = !hasEnded(run.state);
  return (
    <Page
      title={runTitle(run)}
      badge={run.rehearsal && session?.rehearsal === false && <RehearsalBadge />}
      subtitle={origin(run)}
      actions={<RunControls run={run} />}
    >
      {error && !hasBanner && (
        <Notice look={{ label: "This page is not live.", tone: "warn", icon: Unplug }}>{error.message}</Notice>
      )}
      {session && session.context !== run.context && (
        <Notice look={{ label: `This run was started in ${run.context},`, tone: "warn", icon: Boxes }}>
          not in {session.context}. Whatever you do to it happens there.
        </Notice>
      )}
      <ProgressCard run={run} />
      <Gaps run={run} />
      <Outages run={run} />
      <NotEmpty run={run} />
      {!isActive && <StillCordoned run={run} />}
      {isActive && run.unaccepted.length > 0 && (
        <Section title="New findings" note="Nobody has accepted these. Resuming asks you to.">
          <Findings findings={untracked(run.unaccepted)} />
        </Section>
      )}
      {isActive && <Blockers run={run} />}
      {isActive && <AwaitedWork run={run} />}
      {(run.options.roll || run.nodes.length > 1) && <NodeSteps run={run} />}
      <NodeHealth run={run} />
      {run.pods.length > 0 && (
        <div className="grid grid-cols-1 gap-3">
          <div className="flex">
            <Segmented label="View" value={view} choices={VIEWS} onChange={(next) => void setView(next)} />
          </div>
          {view === "timeline" ? <Timeline run={run} /> : <Comparison run={run} />}
        </div>
      )}
      <Decisions run={run} />
    </Page>
  );
}
