import type { ReactNode } from "react";
import { Wand } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Fold, Section } from "@/components/ui/section";
import { count } from "@/lib/api/common";
import type { Preview } from "@/lib/api/preview";
import { needsOf } from "@/lib/api/report";
import { moreNodes } from "@/lib/api/what-if";
import { StepCommands, TryButton } from "./fixes";
import type { PreviewState } from "./queries";
import { useAmend } from "./use-request";

const LINE = "flex min-h-7 flex-wrap items-center justify-between gap-x-4 gap-y-2";
const SENTENCE = "min-w-0 flex-1 basis-60";

/** It takes its place before the fixes are there, so that their arrival pushes little aside. */
export function WayToSafe({ preview, fixes }: { preview: Preview; fixes: PreviewState["fixes"] }): ReactNode {
  const amend = useAmend();
  const { verdict, whatIf, wayToSafe: way, needs = [] } = preview;
  const saysNeeds = needsOf(preview);
  if (verdict === "safe" || (whatIf?.lose && !saysNeeds)) return null;
  const steps = way?.steps ?? [];
  return (
    <Section title="The shortest way to safe" note={way && fixes === "trying" && "Trying the fixes again…"}>
      <div aria-busy={fixes === "trying"} className="card grid grid-cols-1 gap-2 p-4">
        {fixes instanceof Error ? (
          <p className="text-bad">The fixes could not be tried: {fixes.message}</p>
        ) : way ? (
          <div className={LINE}>
            <p className={`${SENTENCE} text-base`}>{way.summary}</p>
            {way.assume ? (
              <TryButton amendment={way} steps={steps} what="the shortest way to safe" />
            ) : (
              way.options && (
                <Button icon={Wand} size="small" onClick={() => amend(way)}>
                  {steps.length > 1 ? "Set these options" : "Set this option"}
                </Button>
              )
            )}
          </div>
        ) : (
          fixes && <p className={`${LINE} text-muted`}>Trying fixes in the simulation…</p>
        )}
        {saysNeeds && (
          <div className={LINE}>
            <p className={SENTENCE}>{saysNeeds}</p>
            <TryButton amendment={{ assume: { addNodes: needs } }} what={moreNodes(needs)} />
          </div>
        )}
        {way?.assume && !(fixes instanceof Error) && (
          <Fold label={`${count(steps.length, "step")}, with costs and commands`}>
            <ol className="grid grid-cols-1 gap-3">
              {steps.map((step) => (
                <li key={step.title} className="grid grid-cols-1 gap-1.5">
                  <p>
                    <span className="font-medium">{step.title}.</span> <span className="text-muted">{step.cost}</span>
                  </p>
                  <StepCommands step={step} />
                </li>
              ))}
            </ol>
          </Fold>
        )}
      </div>
    </Section>
  );
}
