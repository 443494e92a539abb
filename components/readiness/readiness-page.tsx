"use client";

import { useQuery } from "@tanstack/react-query";
import { parseAsBoolean, parseAsStringLiteral, useQueryState } from "nuqs";
import { ClipboardList, Download, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { isPassing, RETRY_MS } from "@/components/api/http";
import { useApi } from "@/components/api/use-api";
import { Page } from "@/components/shell/page";
import { useClusterName } from "@/components/shell/use-session";
import { Button } from "@/components/ui/button";
import { CheckField } from "@/components/ui/checkbox";
import { CopyButton } from "@/components/ui/copy-button";
import { download } from "@/components/ui/download";
import { ErrorState } from "@/components/ui/error-state";
import { Loading } from "@/components/ui/loading";
import { VERDICTS } from "@/components/ui/look";
import { Segmented } from "@/components/ui/segmented";
import { StatusIcon } from "@/components/ui/status";
import { Ago } from "@/components/ui/time";
import type { Verdict } from "@/lib/api/common";
import type { Check } from "@/lib/api/preview";
import { OPTIONS } from "@/lib/api/options";
import { checkFileName, checkMarkdown, tally } from "@/lib/api/readiness";
import { ReadinessTables } from "./readiness-tables";

const ANSWERS: Record<Verdict, string> = {
  safe: "Yes, one node at a time",
  risky: "Yes, with risks",
  blocked: "Not as it stands",
};

const answerTo = ({ verdict, unreadable }: Check): string =>
  verdict === "risky" && unreadable.length > 0 ? "Not known" : ANSWERS[verdict];

export function ReadinessPage(): ReactNode {
  const api = useApi();
  const cluster = useClusterName();
  const [how, setHow] = useQueryState("how", parseAsStringLiteral(["roll", "drain"]).withDefault("roll"));
  const [surge, setSurge] = useQueryState("surge", parseAsBoolean.withDefault(false));
  // It simulates every node and zone, so it is made when the page opens and on request.
  const { data, error, isFetching, dataUpdatedAt, refetch } = useQuery({
    queryKey: ["check", api.context, how, surge],
    queryFn: ({ signal }) => api.post<Check>("/api/checks", { options: { roll: how === "roll", surge } }, signal),
    staleTime: Infinity,
    gcTime: 0,
    refetchInterval: ({ state }) => isPassing(state.error) && RETRY_MS,
  });
  const check = error ? undefined : data;
  const markdown = (): string => (check ? `${checkMarkdown(check, cluster)}\n` : "");
  const denied = check && !isFetching ? null : "The check is not complete yet.";
  const actions = (
    <>
      <CopyButton icon={ClipboardList} text={markdown} denied={denied}>
        Copy as Markdown
      </CopyButton>
      <Button
        icon={Download}
        denied={denied}
        onClick={() => check && download(checkFileName(check, cluster), markdown(), "text/markdown")}
      >
        Download
      </Button>
    </>
  );
  return (
    <Page title="Readiness" subtitle="Can I upgrade this cluster tonight?" actions={actions}>
      <div className="flex flex-wrap items-center gap-x-5 gap-y-2">
        <Segmented
          label="What to judge"
          value={how}
          choices={{ roll: "A roll of all nodes", drain: "A drain of each" }}
          onChange={(next) => void setHow(next)}
        />
        <CheckField label={OPTIONS.surge.label} checked={surge} onChange={(next) => void setSurge(next)} />
      </div>
      {check ? (
        <>
          <section
            aria-label="Verdict"
            data-tone={VERDICTS[check.verdict].tone}
            className="card border-fill/35 overflow-clip"
          >
            <div role="status" className="bg-fill/7 flex items-start gap-3.5 p-4 md:p-5">
              <StatusIcon look={VERDICTS[check.verdict]} className="mt-0.5 size-7" />
              <div className="min-w-0">
                <h2 className="text-tone text-2xl font-semibold tracking-tight">{answerTo(check)}</h2>
                <p className="text-base">{tally(check, cluster)}</p>
                {check.caveats.map((caveat) => (
                  <p key={caveat} className="mt-1 font-medium">
                    {caveat}
                  </p>
                ))}
              </div>
            </div>
            <div className="text-muted flex flex-wrap items-center gap-x-5 gap-y-1 border-t px-4 py-1.5 text-xs md:pl-5">
              <p className="mr-auto">Simulated: only a preview asks the API server about webhooks and rights</p>
              <p>
                Made <Ago time={dataUpdatedAt} />
              </p>
              <Button
                variant="ghost"
                size="small"
                className="-mx-2"
                icon={RotateCw}
                busy={isFetching}
                onClick={() => void refetch()}
              >
                Check again
              </Button>
            </div>
          </section>
          <ReadinessTables check={check} />
        </>
      ) : error ? (
        <ErrorState error={error} onRetry={() => void refetch()} />
      ) : (
        <Loading label="Simulating each node and zone" />
      )}
    </Page>
  );
}
