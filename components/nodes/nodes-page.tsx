"use client";

import { type ReactNode, useMemo } from "react";
import { RefreshCw, SearchX, Server } from "lucide-react";
import { previewPath } from "@/components/api/paths";
import { OpenPlanButton } from "@/components/preview/plan-file";
import { Page } from "@/components/shell/page";
import { Button, ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { ErrorState } from "@/components/ui/error-state";
import { Loading } from "@/components/ui/loading";
import { count } from "@/lib/api/common";
import type { NodesReply } from "@/lib/api/nodes";
import { Attention } from "./attention";
import { filterNodes, sortNodes } from "./filter";
import { LastRoll } from "./last-roll";
import { NodeMap } from "./node-map";
import { NodeTable } from "./node-table";
import { Overview } from "./overview";
import { useNodes, usePhases, useSelectorMatches } from "./queries";
import { SelectionBar } from "./selection-bar";
import { Toolbar } from "./toolbar";
import { useFilters, useLayout, useSelection } from "./use-view";

export function NodesPage(): ReactNode {
  const { value, error } = useNodes();
  if (value?.nodes.length) return <Nodes reply={value} />;
  return (
    <Page title="Nodes">
      {value ? (
        <EmptyState icon={Server} title="This cluster has no nodes">
          They appear here as soon as they register.
        </EmptyState>
      ) : error ? (
        <ErrorState error={error} />
      ) : (
        <Loading label="Reading the cluster" />
      )}
    </Page>
  );
}

function Nodes({ reply }: { reply: NodesReply }): ReactNode {
  const [filters, setFilters] = useFilters();
  const [{ view, sort, descending }] = useLayout();
  const { names, isPending, error } = useSelectorMatches(filters.selector);
  const selection = useSelection();
  const phases = usePhases();
  const sorted = useMemo(() => sortNodes(reply.nodes, sort, descending), [reply.nodes, sort, descending]);
  const shown = useMemo(() => filterNodes(sorted, filters, names), [sorted, filters, names]);
  const workers = shown.filter((node) => !node.controlPlane).map(({ name }) => name);
  const View = view === "map" ? NodeMap : NodeTable;
  const roll = workers.length > 0 && (
    <ButtonLink href={previewPath(workers, { roll: true })}>
      <RefreshCw /> Plan a roll of {count(workers.length, "worker")}
    </ButtonLink>
  );
  return (
    <Page
      title="Nodes"
      actions={
        <>
          <OpenPlanButton />
          {roll}
        </>
      }
    >
      <Attention reply={reply} phases={phases} />
      <LastRoll />
      <Overview reply={reply} phases={phases} />
      <div className="grid grid-cols-1 gap-3">
        <Toolbar nodes={reply.nodes} selectorError={error} />
        {/* Before the rows, so that the keyboard need not pass thousands of them to reach it. */}
        <SelectionBar all={sorted} shown={shown} selection={selection} />
        {shown.length > 0 ? (
          <>
            <p className="text-muted -mb-1.5 text-xs">CPU and memory are what pods request, not what they use.</p>
            <View nodes={shown} phases={phases} selection={selection} />
          </>
        ) : isPending ? (
          <Loading label="Asking which nodes the selector picks" />
        ) : (
          <EmptyState
            icon={SearchX}
            title="No node matches"
            action={<Button onClick={() => void setFilters(null)}>Clear filters</Button>}
          >
            The filters hide all {count(reply.nodes.length, "node")}.
          </EmptyState>
        )}
      </div>
    </Page>
  );
}
