import { type ReactNode, useState } from "react";
import { CheckField } from "@/components/ui/checkbox";
import { Badge, StatusIcon } from "@/components/ui/status";
import { causeIdOf, covers } from "@/lib/api/acceptance";
import { count } from "@/lib/api/common";
import { type Finding, partsOf } from "@/lib/api/preview";
import { useTracked } from "./finding-changes";
import { CHANGES, needsAcceptance, SEVERITIES } from "./finding-labels";
import { pageText } from "./page-words";

/** Beyond this many, ticking each one is no longer reading each one. */
const TOO_MANY_TO_TICK = 8;

interface Acceptance {
  accept: string[];
  /** Why the form cannot be sent yet. */
  denied?: string;
  list: ReactNode;
}

/** Risks and blockers to tick. A tick goes when its finding goes or grows, and does not come back. `planned` begin ticked. */
export function useAcceptance(findings: Finding[], planned?: readonly string[]): Acceptance {
  const tracked = useTracked(findings).filter(({ finding }) => needsAcceptance(finding));
  const [ticked, setTicked] = useState<ReadonlySet<string>>(() => new Set(planned));
  const ids = findings.filter(needsAcceptance).map(({ id }) => id);
  const isCovered = (id: string, by: Iterable<string>): boolean => [...by].some((accepted) => covers(accepted, id));
  const accept = ids.filter((id) => isCovered(id, ticked));
  if (accept.length < ticked.size) setTicked(new Set(accept));
  const left = ids.length - accept.length;
  const tick = (changed: string[], checked: boolean): void =>
    setTicked(new Set(checked ? [...accept, ...changed] : accept.filter((id) => !changed.includes(id))));

  const list = tracked.length > 0 && (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">Tick what you accept</legend>
      <div className="card divide-y *:p-3">
        {tracked.map(({ finding, change = planned && !isCovered(finding.id, planned) ? "new" : undefined }) => (
          <CheckField
            key={causeIdOf(finding.id)}
            checked={accept.includes(finding.id)}
            disabled={change === "resolved"}
            onChange={(checked) => tick([finding.id], checked)}
            hint={pageText(partsOf(finding).detail)}
            label={
              <span className="flex items-start gap-1.5">
                <StatusIcon look={SEVERITIES[finding.severity]} className="mt-0.75" />
                <span className={change === "resolved" ? "text-muted min-w-0 line-through" : "min-w-0"}>
                  {pageText(partsOf(finding).title)}
                </span>{" "}
                {change && (
                  <span className="-my-px flex shrink-0">
                    <Badge look={CHANGES[change]} />
                  </span>
                )}
              </span>
            }
          />
        ))}
        {ids.length > TOO_MANY_TO_TICK && (
          <CheckField label={`All ${ids.length} above`} checked={left === 0} onChange={(all) => tick(ids, all)} />
        )}
      </div>
    </fieldset>
  );
  return { accept, denied: left > 0 ? `Tick ${count(left, "more finding")} first.` : undefined, list };
}
