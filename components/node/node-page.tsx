"use client";

import type { ReactNode } from "react";
import { useParams } from "next/navigation";
import { Ban } from "lucide-react";
import { isPassing } from "@/components/api/http";
import { previewPath } from "@/components/api/paths";
import { useRuns } from "@/components/drain/queries";
import { RunTable } from "@/components/history/run-table";
import { ConcernAction, ConcernDetails, concernLook, isAwayOnPurpose } from "@/components/nodes/attention";
import { concernOf } from "@/components/nodes/concern";
import { CordonButtons } from "@/components/nodes/cordon-buttons";
import { CordonNotes } from "@/components/nodes/cordon-notes";
import { nodeLook, placeWords, verdictLook } from "@/components/nodes/node-state";
import { usePhases } from "@/components/nodes/queries";
import { Page } from "@/components/shell/page";
import { ButtonLink } from "@/components/ui/button";
import { ErrorState } from "@/components/ui/error-state";
import { formatPercent, RESOURCES, share } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loading } from "@/components/ui/loading";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { Stat, Stats } from "@/components/ui/stats";
import { Badge, StatusIcon } from "@/components/ui/status";
import { useClock } from "@/components/ui/time";
import type { NodeDetail } from "@/lib/api/nodes";
import { NodeEvents } from "./node-events";
import { NodeFacts } from "./node-facts";
import { NodePods } from "./node-pods";
import { useNodeDetail } from "./queries";

export function NodePage(): ReactNode {
  const name = decodeURIComponent(useParams<{ name: string }>().name);
  const { data: node, error, refetch } = useNodeDetail(name);
  const phases = usePhases();
  const now = useClock();
  if (!node || (error && !isPassing(error))) {
    return (
      <Page title={name}>
        {error ? <ErrorState error={error} onRetry={() => void refetch()} /> : <Loading label="Reading the node" />}
      </Page>
    );
  }
  const concern = isAwayOnPurpose(phases, name) ? undefined : concernOf(node, now);
  const actions = (
    <>
      <CordonButtons nodes={[node]} />
      <ButtonLink href={previewPath([name])} variant="primary">
        Preview drain
      </ButtonLink>
    </>
  );
  return (
    <Page
      title={name}
      badge={<Badge look={nodeLook(node, phases.get(name)?.look)} />}
      subtitle={placeWords(node)}
      actions={actions}
    >
      {concern && (
        <Notice look={concernLook(concern)} action={node.trouble && <ConcernAction concern={concern} />}>
          <ConcernDetails concern={concern} />
        </Notice>
      )}
      {node.unschedulable && !concern && (
        <Notice look={{ label: "", tone: "warn", icon: Ban }}>
          <CordonNotes node={node} />
        </Notice>
      )}
      <Figures node={node} />
      <div className="grid grid-cols-1 gap-6 lg:grid-cols-[minmax(0,1fr)_22rem]">
        <div className="grid grid-cols-1 content-start gap-6">
          <NodePods pods={node.pods} />
          <NodeEvents name={name} />
          <PastDrains name={name} />
        </div>
        <NodeFacts node={node} />
      </div>
    </Page>
  );
}

function Figures({ node: { name, drain, requested, allocatable } }: { node: NodeDetail }): ReactNode {
  return (
    <Stats className="rounded-lg border">
      <Stat label="If drained" note={drain?.cause}>
        <StatusIcon look={verdictLook(drain)} className="size-4" />
        <Link href={previewPath([name])} className="rounded hover:underline">
          {verdictLook(drain).label}
        </Link>
      </Stat>
      {(["cpu", "memory", "pods"] as const).map((resource) => {
        const { label, format } = RESOURCES[resource];
        return (
          <Stat
            key={resource}
            label={resource === "pods" ? label : `${label} requested`}
            note={`${format(requested[resource])} of ${format(allocatable[resource])}`}
          >
            {formatPercent(share(requested[resource], allocatable[resource]))}
          </Stat>
        );
      })}
    </Stats>
  );
}

function PastDrains({ name }: { name: string }): ReactNode {
  const { data: runs, error } = useRuns({ node: name, limit: 20 });
  return (
    <Section title="Past drains">
      {runs?.length ? (
        <RunTable runs={runs} compact />
      ) : (
        <p className="card text-muted p-4">
          {runs ? "Sluice has not drained this node." : (error?.message ?? "Reading…")}
        </p>
      )}
    </Section>
  );
}
