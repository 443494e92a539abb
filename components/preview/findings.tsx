import { type ReactNode, useMemo, useState } from "react";
import { Button } from "@/components/ui/button";
import { CommandLine } from "@/components/ui/command-line";
import { Fold } from "@/components/ui/section";
import { Badge } from "@/components/ui/status";
import { count, listed } from "@/lib/api/common";
import { findingGroups, type FindingGroup } from "@/lib/api/finding-groups";
import type { Message } from "@/lib/api/message";
import type { Finding, WorkloadImpact } from "@/lib/api/preview";
import type { Tracked } from "./finding-changes";
import { CHANGES, needsAcceptance, SEVERITIES } from "./finding-labels";
import { Fixes, offersFor } from "./fixes";
import { OptionControl } from "./option-control";
import { pageText } from "./page-words";
import { CONSENTING } from "./use-request";

const GROUPS_AT_A_TIME = 20;
const MEMBERS_AT_A_TIME = 6;
const ROW = "grid grid-cols-1 gap-x-3 gap-y-1.5 p-4 sm:grid-cols-[5.5rem_minmax(0,1fr)]";

interface Props {
  findings: Tracked[];
  impacts?: WorkloadImpact[];
  /** Whether the page's request can be changed from here. */
  amendable?: boolean;
}

/** Notes fold away behind what needs a decision. */
export function Findings({ findings, ...rest }: Props): ReactNode {
  const isUrgent = ({ finding }: Tracked): boolean => needsAcceptance(finding) || !finding.acceptable;
  const urgent = findings.filter(isUrgent);
  const notes = findings.filter((each) => !isUrgent(each) && each.change !== "resolved");
  if (urgent.length === 0) return notes.length > 0 && <FindingList findings={notes} {...rest} />;
  return (
    <>
      <FindingList findings={urgent} {...rest} />
      {notes.length > 0 && (
        <Fold label={count(notes.length, "note")}>
          <FindingList findings={notes} {...rest} />
        </Fold>
      )}
    </>
  );
}

function Some<Item>(props: { of: Item[]; atATime: number; children: (item: Item) => ReactNode }): ReactNode {
  const [shown, setShown] = useState(props.atATime);
  return (
    <>
      {props.of.slice(0, shown).map(props.children)}
      {props.of.length > shown && (
        <Button variant="ghost" className="w-full" onClick={() => setShown(shown + 4 * props.atATime)}>
          Show more ({props.of.length - shown} left)
        </Button>
      )}
    </>
  );
}

function FindingList({ findings, impacts, amendable }: Props): ReactNode {
  const changes = new Map(findings.map(({ finding, change }) => [finding.id, change]));
  // Grouped with the resolved ones, so that an entry keeps its place when they go.
  const entries = useMemo(() => [...findingGroups(findings.map(({ finding }) => finding)).entries()], [findings]);
  const isResolved = ({ id }: Finding): boolean => changes.get(id) === "resolved";
  const isNew = ({ id }: Finding): boolean => changes.get(id) === "new";
  return (
    <div className="card divide-y">
      <Some of={entries} atATime={GROUPS_AT_A_TIME}>
        {([place, { findings: members }]) => {
          const [group] = findingGroups(
            members.filter((finding) => !isResolved(finding)),
            impacts,
            (finding) => (amendable ? offersFor(finding) : []),
          );
          const [resolved] = findingGroups(members.filter(isResolved));
          return (
            <div key={place} className="divide-y">
              {group && <Entry group={group} isNew={isNew} amendable={amendable} />}
              {resolved && (
                <article className={ROW}>
                  <div className="flex items-start">
                    <Badge look={CHANGES.resolved} />
                  </div>
                  <h3 className="text-muted text-base line-through">{pageText(resolved.title)}</h3>
                </article>
              )}
            </div>
          );
        }}
      </Some>
    </div>
  );
}

function Words({ of, className }: { of: Message; className?: string }): ReactNode {
  return of.length > 0 && <p className={className}>{pageText(of)}</p>;
}

interface EntryProps {
  group: FindingGroup;
  isNew: (finding: Finding) => boolean;
  amendable?: boolean;
}

/** One cause. What its findings share is said once, and the rest under each. */
function Entry({ group, isNew, amendable }: EntryProps): ReactNode {
  const { severity, findings, members, contacts } = group;
  const [first] = findings;
  const named = (members[0]?.remedy.length ? members[0] : group).remedy.flatMap((part) =>
    amendable && typeof part === "object" && "option" in part && !(part.option in CONSENTING) ? [part.option] : [],
  );
  const controls = [...new Set(named)].filter((option) => !group.fixes.some(({ options = {} }) => option in options));
  const badge = (finding: Finding): ReactNode => isNew(finding) && <Badge look={CHANGES.new} />;
  const member = ({ finding, title, detail, remedy, command, fixes }: FindingGroup["members"][number]): ReactNode => (
    <div key={finding.id}>
      <Fold
        label={
          <span className="text-ink min-w-0 font-normal">
            {pageText(title)} {badge(finding)}
          </span>
        }
      >
        <div className="mb-2 grid grid-cols-1 gap-1.5 pl-4.5">
          <Words of={detail} className="text-muted" />
          <Words of={remedy} />
          {command && <CommandLine command={command} />}
          <Fixes offers={fixes} />
          <p className="text-muted text-xs">
            {listed(finding.pods, 8)}
            {finding.contacts.length > 0 && ` · Who to tell: ${listed(finding.contacts)}`}
          </p>
        </div>
      </Fold>
    </div>
  );
  return (
    <article className={ROW}>
      <div className="flex items-start gap-1.5 sm:flex-col">
        <Badge look={SEVERITIES[severity]} />
        {badge(findings.find(isNew) ?? first)}
      </div>
      <div className="grid grid-cols-1 gap-1.5">
        <div>
          <h3 className="text-base font-semibold">{pageText(group.title)}</h3>
          <Words of={group.detail} className="text-muted" />
        </div>
        {members.length > 0 && (
          <div>
            <Some of={members} atATime={MEMBERS_AT_A_TIME}>
              {member}
            </Some>
          </div>
        )}
        <Words of={group.remedy} />
        {controls.map((option) => (
          <div key={option} className="max-w-72">
            <OptionControl option={option} />
          </div>
        ))}
        {group.command && <CommandLine command={group.command} />}
        <Fixes offers={group.fixes} />
        <div className="text-muted flex flex-wrap items-center gap-x-3 gap-y-1.5 text-xs empty:hidden">
          {!first.acceptable && amendable && (
            <span className="text-warn font-medium">Needed before this can start</span>
          )}
          {contacts.length > 0 && <span>Who to tell: {listed(contacts)}</span>}
        </div>
      </div>
    </article>
  );
}
