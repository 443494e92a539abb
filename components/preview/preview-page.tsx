"use client";

import { ClipboardList, Link2, Server } from "lucide-react";
import type { ReactNode } from "react";
import { nodesWords } from "@/components/drain/run-phrases";
import { Page } from "@/components/shell/page";
import { useClusterName, useSession } from "@/components/shell/use-session";
import { ButtonLink } from "@/components/ui/button";
import { CommandLine } from "@/components/ui/command-line";
import { CopyButton } from "@/components/ui/copy-button";
import { EmptyState } from "@/components/ui/empty-state";
import { ErrorState } from "@/components/ui/error-state";
import { Loading } from "@/components/ui/loading";
import { Section } from "@/components/ui/section";
import { Segmented } from "@/components/ui/segmented";
import { commandFor } from "@/lib/api/command";
import { listed } from "@/lib/api/common";
import { previewMarkdown } from "@/lib/api/markdown";
import { OptionsPanel } from "./options-panel";
import { PreviewDetails } from "./preview-details";
import { usePreview } from "./queries";
import { StartButton } from "./start-dialog";
import { useRequest } from "./use-request";
import { VerdictCard } from "./verdict";
import { planningWords } from "./finding-labels";
import { ClaimNotices } from "./other-runs";
import { useRequestLink } from "./use-request-link";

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
  const [request, change] = useRequest();
  const state = usePreview(request);
  const link = useRequestLink();
  const cluster = useClusterName();
  const session = useSession();
  const context = session?.rehearsal ? undefined : session?.context;
  const { preview, stage, progress, error, refresh } = state;
  const { nodes, options } = request;
  const actions = (
    <>
      <Segmented
        label="Kind of run"
        value={options.roll ? "roll" : "drain"}
        choices={{ drain: "Drain", roll: "Roll" }}
        onChange={(kind) => change({ roll: kind === "roll" })}
      />
      <CopyButton icon={Link2} text={link}>
        <span className="max-sm:sr-only">Copy link</span>
      </CopyButton>
      <CopyButton
        icon={ClipboardList}
        text={() => (preview ? previewMarkdown(preview, cluster) : "")}
        denied={stage === "final" ? null : "The preview is not complete yet."}
      >
        Copy as Markdown
      </CopyButton>
    </>
  );
  return (
    <Page
      title={`${options.roll ? "Roll" : "Drain"} ${nodesWords(nodes)}`}
      subtitle={`Preview${nodes.length > 1 ? ` of ${listed(nodes)}` : ""}. Nothing has been changed.`}
      actions={actions}
    >
      <ClaimNotices nodes={nodes} />
      {preview && <VerdictCard {...state} preview={preview} action={<StartButton preview={preview} stage={stage} />} />}
      <div className="grid grid-cols-1 gap-x-6 gap-y-7 lg:grid-cols-[minmax(0,1fr)_19rem]">
        {preview ? (
          <PreviewDetails preview={preview} isOutdated={stage === "outdated"} />
        ) : error ? (
          <ErrorState error={error} onRetry={refresh} />
        ) : (
          <Loading label={progress ? planningWords(progress) : "Simulating the drain"} />
        )}
        <div className="grid grid-cols-1 content-start gap-7">
          <OptionsPanel bearable={preview?.roll?.bearableParallel} />
          {preview && (
            <Section title="In a terminal">
              <CommandLine command={commandFor(preview, context)} />
            </Section>
          )}
        </div>
      </div>
    </Page>
  );
}
