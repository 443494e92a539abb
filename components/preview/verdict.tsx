import clsx from "clsx";
import { Check, CircleHelp, LoaderCircle, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { type Look, VERDICTS } from "@/components/ui/look";
import { Badge, StatusIcon } from "@/components/ui/status";
import { Ago } from "@/components/ui/time";
import type { Preview } from "@/lib/api/preview";
import { estimateOf } from "@/lib/api/report";
import type { Tracked } from "./finding-changes";
import { CHANGES, needsAcceptance, planningWords } from "./finding-labels";
import type { PreviewState } from "./queries";

const WAITING = { tone: "neutral", icon: LoaderCircle, spins: true } as const;

/** The simulation alone can show harm, but only the API server's check can rule it out. */
function answerOf({ verdict, summary, whatIf }: Preview, stage: PreviewState["stage"]): [Look, string] {
  if (stage === "outdated") return [{ ...WAITING, label: "Previewing" }, "Simulating the drain again."];
  const answer = whatIf ? { ...VERDICTS[verdict], label: `Would be ${verdict}` } : VERDICTS[verdict];
  if (stage === "final" || verdict !== "safe") return [answer, summary];
  const look: Look =
    stage === "checking"
      ? { ...WAITING, label: "Checking" }
      : { label: "Not confirmed", tone: "warn", icon: CircleHelp };
  return [look, "The simulation found no harm. The API server may still refuse an eviction."];
}

interface Props extends PreviewState {
  preview: Preview;
  findings: Tracked[];
  action: ReactNode;
}

/** What the cluster has changed about the answer since the first of its series. */
function useChangeWords({ preview: { verdict }, findings, series }: Omit<Props, "action">): string {
  const [first, setFirst] = useState({ verdict, series });
  if (first.series !== series) setFirst({ verdict, series });
  const amounts = (["new", "resolved"] as const).map((kind) => {
    const { length } = findings.filter(({ finding, change }) => change === kind && needsAcceptance(finding));
    return length > 0 && `${length} ${kind}`;
  });
  return [first.verdict !== verdict && `was ${first.verdict}`, ...amounts].filter(Boolean).join(", ");
}

const FOLLOWING = { live: "Live", behind: "Updating…", lost: "Not following the cluster" };

export function VerdictCard({ action, ...state }: Props): ReactNode {
  const { preview, stage, following, progress, madeAt, refresh } = state;
  const changed = useChangeWords(state);
  const estimate = estimateOf(preview);
  const [look, sentence] = answerOf(preview, stage);
  return (
    <section
      aria-label="Verdict"
      data-tone={look.tone}
      className={clsx("card overflow-clip", preview.whatIf ? "border-fill border-dashed" : "border-fill/35")}
    >
      <div className="bg-fill/7 flex flex-wrap items-center gap-x-6 gap-y-3 p-4 md:p-5">
        <div role="status" className="flex min-w-0 flex-1 basis-72 items-start gap-3.5">
          <StatusIcon look={look} className="mt-0.5 size-7" />
          <div className="min-w-0">
            <div className="flex flex-wrap items-center gap-x-3">
              <h2 className="text-tone text-2xl font-semibold tracking-tight">{look.label}</h2>
              {changed && <Badge look={{ ...CHANGES.new, label: `Changed: ${changed}` }} />}
            </div>
            <p className="text-base">{sentence}</p>
          </div>
        </div>
        {action}
      </div>
      <div className="text-muted flex flex-wrap items-center gap-x-5 gap-y-1 border-t px-4 py-1.5 text-xs md:pl-5">
        {estimate && (
          <p>
            Estimated time: <span className="text-ink font-medium">{estimate}</span>
          </p>
        )}
        <p className="mr-auto flex items-center gap-1.5">
          <ServerCheck {...state} />
        </p>
        {progress && <p>{planningWords(progress)}…</p>}
        {stage !== "outdated" && (
          <p>
            {following && stage === "final" ? `${FOLLOWING[following]} · made` : "Made"} <Ago time={madeAt} />
          </p>
        )}
        <Button variant="ghost" size="small" className="-mx-2" onClick={refresh}>
          <RotateCw className="size-3" /> Preview again
        </Button>
      </div>
    </section>
  );
}

function ServerCheck({ preview, stage, error }: Omit<Props, "action">): ReactNode {
  if (preview.whatIf?.lose && stage === "checking") return "Simulating…";
  switch (stage) {
    case "outdated":
      return null;
    case "checking":
      return "Asking the API server about webhooks, policies and rights…";
    case "unchecked":
      return <span className="text-bad">The API server's check failed: {error?.message}</span>;
    case "final":
      if (preview.whatIf) return "Simulated";
      return preview.serverCheck === "done" ? (
        <>
          <Check className="size-3" /> Checked with the API server
        </>
      ) : (
        "Simulated: there is no API server to ask about webhooks"
      );
  }
}
