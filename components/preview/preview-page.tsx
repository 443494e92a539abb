"use client";

import type { ReactNode } from "react";
import { ClipboardList, Download, Link2, Server } from "lucide-react";
import { useApi } from "@/components/api/use-api";
import { nodesWords } from "@/components/drain/run-phrases";
import { Page } from "@/components/shell/page";
import { useClusterName } from "@/components/shell/use-session";
import { Button, ButtonLink } from "@/components/ui/button";
import { CommandLine } from "@/components/ui/command-line";
import { CopyButton } from "@/components/ui/copy-button";
import { download } from "@/components/ui/download";
import { EmptyState } from "@/components/ui/empty-state";
import { ErrorState } from "@/components/ui/error-state";
import { Loading } from "@/components/ui/loading";
import { Section } from "@/components/ui/section";
import { Segmented } from "@/components/ui/segmented";
import { listed } from "@/lib/api/common";
import { previewMarkdown } from "@/lib/api/markdown";
import type { Finding } from "@/lib/api/preview";
import { approvedCommand } from "@/lib/api/report";
import { useTracked } from "./finding-changes";
import { planningWords } from "./finding-labels";
import { OptionsPanel, RefusedNotices } from "./options-panel";
import { ClaimNotices } from "./other-runs";
import { PlanNotice, usePlan } from "./plan-file";
import { PreviewDetails } from "./preview-details";
import { usePreview, type PreviewState } from "./queries";
import { StartButton } from "./start-dialog";
import { requestPath, useRefusal, useRequest } from "./use-request";
import { VerdictCard } from "./verdict";
import { WhatIfNotice, WhatIfPanel } from "./what-if-panel";

const NO_FINDINGS: Finding[] = [];

export function PreviewPage(): ReactNode {
  const [{ nodes }] = useRequest();
  // The key keeps one set of nodes' answer from standing in for another's while it loads.
  if (nodes.length > 0) return <NodesPreview key={nodes.toSorted().join()} />;
  return (
    <Page title="Preview">
      <EmptyState icon={Server} title="No node is chosen" action={<ButtonLink href="/">Choose nodes</ButtonLink>}>
        A preview shows what draining them would do, and changes nothing.
      </EmptyState>
    </Page>
  );
}

function NodesPreview(): ReactNode {
  const [request] = useRequest();
  const { context } = useApi();
  const state = usePreview(request);
  const { preview, stage, fixes, series, progress, error, refresh, replace } = state;
  const findings = useTracked(preview?.findings ?? NO_FINDINGS, series);
  const incomplete = useIncomplete(stage, error);
  const plan = usePlan(preview);
  const { nodes, options, assume } = request;
  const verb = assume?.lose ? "Lose" : options.roll ? "Roll" : "Drain";
  return (
    <Page
      title={`${assume ? "What if: " : ""}${verb} ${nodesWords(nodes)}`}
      subtitle={`Preview${nodes.length > 1 ? ` of ${listed(nodes)}` : ""}. Nothing has been changed.`}
      actions={<Actions {...state} />}
    >
      <RefusedNotices />
      <WhatIfNotice whatIf={stage === "outdated" ? undefined : preview?.whatIf} />
      {plan && <PlanNotice plan={plan} preview={stage === "final" ? preview : undefined} />}
      <ClaimNotices nodes={nodes} />
      {preview && (
        <VerdictCard
          {...state}
          preview={preview}
          findings={findings}
          action={<StartButton preview={preview} stage={stage} plan={plan} replace={replace} />}
        />
      )}
      <div className="grid grid-cols-1 gap-x-6 gap-y-7 lg:grid-cols-[minmax(0,1fr)_19rem]">
        {preview ? (
          <PreviewDetails preview={preview} findings={findings} fixes={fixes} isOutdated={stage === "outdated"} />
        ) : error ? (
          <ErrorState error={error} onRetry={refresh} />
        ) : (
          <Loading label={progress ? planningWords(progress) : "Simulating the drain"} />
        )}
        <div className="grid grid-cols-1 content-start gap-7">
          <OptionsPanel bearable={preview?.roll?.bearableParallel} />
          <WhatIfPanel nodes={nodes} />
          {preview && !assume && !preview.whatIf && (
            <Section title="In a terminal">
              <CommandLine command={approvedCommand(preview, context ?? undefined)} {...incomplete} />
            </Section>
          )}
        </div>
      </div>
    </Page>
  );
}

/** Leaving a field makes the preview anew, and the click that left it waits for that. */
function useIncomplete(stage: PreviewState["stage"], error: Error | null): { denied?: string; deferred: boolean } {
  const refusal = useRefusal();
  return {
    denied: refusal ?? (stage === "final" ? undefined : "The preview is not complete yet."),
    deferred: !refusal && !error,
  };
}

function Actions({ exact, stage, error }: PreviewState): ReactNode {
  const [request, change] = useRequest();
  const { context } = useApi();
  const cluster = useClusterName();
  const incomplete = useIncomplete(stage, error);
  return (
    <>
      <Segmented
        label="Kind of run"
        value={request.options.roll ? "roll" : "drain"}
        choices={{ drain: "Drain", roll: "Roll" }}
        onChange={(kind) => change({ roll: kind === "roll" })}
      />
      {/* From the request, since the address bar shows an edit only a moment later. */}
      <CopyButton icon={Link2} text={() => location.origin + requestPath(request, context)} denied={useRefusal()}>
        <span className="max-sm:sr-only">Copy link</span>
      </CopyButton>
      <CopyButton icon={ClipboardList} text={() => (exact ? previewMarkdown(exact, cluster) : "")} {...incomplete}>
        <span>
          <span className="max-sm:sr-only">Copy as</span> Markdown
        </span>
      </CopyButton>
      <Button
        icon={Download}
        {...(request.assume ? { denied: "A what-if is no plan: no run can start from it." } : incomplete)}
        onClick={() => download("sluice-plan.json", `${JSON.stringify(exact, null, 2)}\n`, "application/json")}
      >
        <span className="max-sm:sr-only">Download plan</span>
      </Button>
    </>
  );
}
