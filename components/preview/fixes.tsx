import type { ReactNode } from "react";
import { ArrowRight, FlaskConical, Wand } from "lucide-react";
import { Button } from "@/components/ui/button";
import { CommandLine } from "@/components/ui/command-line";
import { VERDICTS } from "@/components/ui/look";
import { Fold } from "@/components/ui/section";
import { Badge } from "@/components/ui/status";
import { count } from "@/lib/api/common";
import { fixKey, type Offer } from "@/lib/api/finding-groups";
import { OPTIONS } from "@/lib/api/options";
import type { Finding } from "@/lib/api/preview";
import type { Amendment, FixStep } from "@/lib/api/what-if";
import { useAmend } from "./use-request";
import { useTriedSteps } from "./use-tried-steps";

/** What to offer for a finding. Until its fixes have been tried, that is the option that it names. */
export function offersFor({ fixes, option }: Finding): Offer[] {
  if (fixes || !option) return fixes ?? [];
  const { label, help } = OPTIONS[option];
  return [{ title: `Turn on ${label}`, cost: help, options: { [option]: true } }];
}

const buttonWords = ({ title, options = {} }: Offer): string =>
  options.surge && Object.keys(options).length === 1 ? `Turn on ${OPTIONS.surge.label}` : title;

export function TryButton({
  amendment,
  steps,
  what,
}: {
  amendment: Amendment;
  steps?: FixStep[];
  what: string;
}): ReactNode {
  const amend = useAmend();
  const { remember } = useTriedSteps();
  const tryIt = (): void => {
    remember(steps ?? []);
    amend(amendment);
    // The what-if is announced at the top, and the button itself is about to go.
    document.querySelector("main")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  };
  return (
    <Button icon={FlaskConical} size="small" aria-label={`Try it: ${what}`} onClick={tryIt}>
      Try it
    </Button>
  );
}

/** How to make a step's change for real. Sluice changes no object itself. */
export function StepCommands({ step: { command, managedBy, yaml } }: { step: FixStep }): ReactNode {
  return (
    <>
      {command && <CommandLine command={command} />}
      {yaml && (
        <>
          <p className="text-muted text-xs">{managedBy} manages it, and may undo that. Change its source too:</p>
          <CommandLine command={yaml.trim()} what="YAML" />
        </>
      )}
    </>
  );
}

/** The least harmful stays in view. */
export function Fixes({ offers }: { offers: Offer[] }): ReactNode {
  const [first, ...others] = offers.map((offer) => <OfferItem key={fixKey(offer)} offer={offer} />);
  return (
    <>
      {first}
      {others.length > 0 && (
        <Fold label={count(others.length, "other fix", "other fixes")}>
          <div className="grid grid-cols-1 gap-2">{others}</div>
        </Fold>
      )}
    </>
  );
}

function OfferItem({ offer }: { offer: Offer }): ReactNode {
  const amend = useAmend();
  const { title, cost, assume, verdict, leaves = [] } = offer;
  return (
    <div role="group" aria-label={`Fix: ${title}`} className="grid grid-cols-1 gap-1.5 rounded-md border p-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
        {assume ? (
          <>
            <p className="min-w-0 font-medium">{title}</p>
            <TryButton amendment={offer} steps={[offer]} what={title} />
          </>
        ) : (
          <Button icon={Wand} size="wrapping" onClick={() => amend(offer)}>
            {buttonWords(offer)}
          </Button>
        )}
        {verdict && (
          <p className="text-muted ml-auto flex shrink-0 items-center gap-1.5">
            <ArrowRight className="size-3" />
            <span className="sr-only">With it the preview is </span>
            <Badge look={VERDICTS[verdict]} />
          </p>
        )}
      </div>
      <p className="text-muted text-xs leading-4.5">{cost}</p>
      {leaves.length > 0 && <p className="text-warn text-xs leading-4.5">But then: {leaves.join(" ")}</p>}
      <StepCommands step={offer} />
    </div>
  );
}
