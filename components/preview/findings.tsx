import { Wand } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { CommandLine } from "@/components/ui/command-line";
import { Fold } from "@/components/ui/section";
import { Badge } from "@/components/ui/status";
import { count, listed } from "@/lib/api/common";
import type { Finding } from "@/lib/api/preview";
import { causeOf, needsAcceptance, REMEDY_OPTIONS, SEVERITIES } from "./finding-labels";

const AT_A_TIME = 20;

interface Props {
  findings: Finding[];
  /** Absent where options can no longer change. */
  onApply?: (option: NonNullable<Finding["option"]>) => void;
}

/** Notes fold away behind what needs a decision. */
export function Findings({ findings, onApply }: Props): ReactNode {
  const isUrgent = (finding: Finding): boolean => needsAcceptance(finding) || !finding.acceptable;
  const urgent = findings.filter(isUrgent);
  const notes = findings.filter((finding) => !isUrgent(finding));
  if (urgent.length === 0 || notes.length === 0) return <FindingList findings={findings} onApply={onApply} />;
  return (
    <>
      <FindingList findings={urgent} onApply={onApply} />
      <Fold label={count(notes.length, "note")}>
        <FindingList findings={notes} onApply={onApply} />
      </Fold>
    </>
  );
}

function FindingList({ findings, onApply }: Props): ReactNode {
  const [shown, setShown] = useState(AT_A_TIME);
  return (
    <div className="card divide-y">
      {findings.slice(0, shown).map((finding) => (
        <FindingItem key={finding.id} finding={finding} onApply={onApply} />
      ))}
      {findings.length > shown && (
        <Button variant="ghost" className="w-full" onClick={() => setShown(shown + AT_A_TIME)}>
          Show more ({findings.length - shown} left)
        </Button>
      )}
    </div>
  );
}

/** Sets a flag apart, and keeps it from breaking at its hyphens. */
function Remedy({ text }: { text: string }): ReactNode {
  const code = (flag: string, index: number): ReactNode => (
    <code key={index} className="bg-raised rounded px-1 font-mono text-xs whitespace-nowrap">
      {flag}
    </code>
  );
  return <p>{text.split(/(?<= )(--[a-z-]{2,32})/).map((part, index) => (index % 2 ? code(part, index) : part))}</p>;
}

function FindingItem({ finding, onApply }: { finding: Finding } & Pick<Props, "onApply">): ReactNode {
  const { title, remedy, command, option, contacts, severity, acceptable } = finding;
  return (
    <article className="grid grid-cols-1 gap-x-3 gap-y-1.5 p-4 sm:grid-cols-[4.75rem_minmax(0,1fr)]">
      <div className="flex items-start">
        <Badge look={SEVERITIES[severity]} />
      </div>
      <div className="grid grid-cols-1 gap-1.5">
        <div>
          <h3 className="text-base font-semibold">{title}</h3>
          <p className="text-muted">{causeOf(finding)}</p>
        </div>
        <Remedy text={remedy} />
        {command && <CommandLine command={command} />}
        <div className="text-muted flex flex-wrap items-center gap-x-3 gap-y-1.5 text-xs empty:hidden">
          {option && onApply && (
            <Button icon={Wand} size="small" className="text-ink mt-0.5" onClick={() => onApply(option)}>
              {REMEDY_OPTIONS[option]}
            </Button>
          )}
          {option && !acceptable && <span className="text-warn font-medium">Needed before this can start</span>}
          {contacts.length > 0 && needsAcceptance(finding) && <span>Who to tell: {listed(contacts)}</span>}
        </div>
      </div>
    </article>
  );
}
