import { Sparkle } from "lucide-react";
import { type ReactNode, useState } from "react";
import { CheckField } from "@/components/ui/checkbox";
import { Badge, StatusIcon } from "@/components/ui/status";
import { count } from "@/lib/api/common";
import type { Finding } from "@/lib/api/preview";
import { causeOf, SEVERITIES } from "./finding-labels";

/** Beyond this many, ticking each one is no longer reading each one. */
const TOO_MANY_TO_TICK = 8;

interface Acceptance {
  accept: string[];
  /** Why the form cannot be sent yet. */
  denied?: string;
  list: ReactNode;
}

/** Findings to tick. Those that turn up while the form is open come first, marked as new. */
export function useAcceptance(findings: Finding[]): Acceptance {
  const [known] = useState(() => new Set(findings.map(({ id }) => id)));
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const ids = findings.map(({ id }) => id);
  const accept = ids.filter((id) => ticked.has(id));
  const left = ids.length - accept.length;
  const tick = (changed: string[], checked: boolean): void =>
    setTicked(new Set(checked ? [...ticked, ...changed] : accept.filter((id) => !changed.includes(id))));
  const newFirst = findings.toSorted((a, b) => Number(known.has(a.id)) - Number(known.has(b.id)));

  const list = findings.length > 0 && (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">Tick what you accept</legend>
      <div className="card divide-y *:p-3">
        {newFirst.map((finding) => (
          <CheckField
            key={finding.id}
            checked={ticked.has(finding.id)}
            onChange={(checked) => tick([finding.id], checked)}
            hint={causeOf(finding)}
            label={
              <span className="flex gap-1.5">
                <StatusIcon look={SEVERITIES[finding.severity]} className="mt-0.75" />
                <span className="min-w-0 flex-1">{finding.title}</span>{" "}
                {!known.has(finding.id) && <Badge look={{ label: "New", tone: "accent", icon: Sparkle }} />}
              </span>
            }
          />
        ))}
        {findings.length > TOO_MANY_TO_TICK && (
          <CheckField label={`All ${findings.length} above`} checked={left === 0} onChange={(all) => tick(ids, all)} />
        )}
      </div>
    </fieldset>
  );
  return { accept, denied: left > 0 ? `Tick ${count(left, "more finding")} first.` : undefined, list };
}
