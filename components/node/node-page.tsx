"use client";

import { Ban } from "lucide-react";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { isPassing } from "@/components/api/http";
import { previewPath } from "@/components/api/paths";
import { useRuns } from "@/components/drain/queries";
import { RunTable } from "@/components/history/run-table";
import { CordonButtons } from "@/components/nodes/cordon-buttons";
import { CordonNotes } from "@/components/nodes/cordon-notes";
import { nodeLook, placeWords, verdictDetail } from "@/components/nodes/node-state";
import { usePhases } from "@/components/nodes/queries";
import { Page } from "@/components/shell/page";
import { ButtonLink } from "@/components/ui/button";
import { ErrorState } from "@/components/ui/error-state";
import { formatPercent, RESOURCES, share } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loading } from "@/components/ui/loading";
import { VERDICTS } from "@/components/ui/look";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { Stat, Stats } from "@/components/ui/stats";
import { Badge, StatusIcon } from "@/components/ui/status";
import type { NodeDetail } from "@/lib/api/nodes";
import { NodeEvents } from "./node-events";
import { NodeFacts } from "./node-facts";
import { NodePods } from "./node-pods";
import { useNodeDetail } from "./queries";

export function NodePage(): ReactNode {
  const name = decodeURIComponent(useParams<{ name: string }>().name);
  const { data: node, error, refetch } = useNodeDetail(name);
  const phase = usePhases().get(name)?.look;
  if (!node || (error && !isPassing(error))) {
    return (
      <Page title={name}>
        {error ? <ErrorState error={error} onRetry={() => void refetch()} /> : <Loading label="Reading the node" />}
      </Page>
    );
  }
  const actions = (
    <>
      <CordonButtons nodes={[node]} />
      <ButtonLink href={previewPath([name])} variant="primary">
        Preview drain
      </ButtonLink>
    </>
  );
  return (
    <Page title={name} badge={<Badge look={nodeLook(node, phase)} />} subtitle={placeWords(node)} actions={actions}>
      {node.unschedulable && (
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
      <Stat label="If drained" note={drain && verdictDetail(drain)}>
        {drain && <StatusIcon look={VERDICTS[drain.verdict]} className="size-4" />}
        <Link href={previewPath([name])} className="rounded hover:underline">
          {drain ? VERDICTS[drain.verdict].label : "Checking"}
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
