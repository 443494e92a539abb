import { count } from "./common";
import { groups } from "./group";
import { capitalised, textOf } from "./message";
import { type Finding, type FindingParts, partsOf, type WorkloadImpact } from "./preview";
import type { Fix, FixStep } from "./what-if";

/** A fix, with its outcome if it has been tried. */
export type Offer = FixStep & Partial<Fix>;

/** What there is to say about a finding, or about several alike. A message that is said elsewhere is empty. */
export interface Statement extends FindingParts {
  /** It carries the remedy out, and is none of the fixes'. */
  command?: string;
  fixes: Offer[];
}

/** Findings with one cause. What they share is the group's; each keeps its id, and is accepted by itself. */
export interface FindingGroup extends Statement {
  severity: Finding["severity"];
  /** Worst first. */
  findings: [Finding, ...Finding[]];
  /** What each has to add. A lone finding has none. */
  members: (Statement & { finding: Finding })[];
  contacts: string[];
}

/** Tells fixes apart by what they do, whatever their words. */
export const fixKey = ({ options, assume, command }: FixStep): string => JSON.stringify([options, assume, command]);

/** One code can have several causes. Sluice's own words in their remedies tell them apart. */
const kindOf = (finding: Finding): string =>
  JSON.stringify([
    finding.severity,
    finding.code,
    partsOf(finding).remedy.filter((part) => typeof part === "string" || "option" in part),
  ]);

type FixesOf = (finding: Finding) => Offer[];

function groupOf(findings: FindingGroup["findings"], fixesOf: FixesOf): FindingGroup {
  const statementOf = (finding: Finding): FindingGroup["members"][number] => {
    const fixes = fixesOf(finding);
    const command = fixes.some((fix) => fix.command === finding.command) ? undefined : finding.command;
    return { ...partsOf(finding), command, fixes, finding };
  };
  const { severity, code } = findings[0];
  const contacts = severity === "info" ? [] : [...new Set(findings.flatMap((finding) => finding.contacts))];
  const first = statementOf(findings[0]);
  if (findings.length === 1) return { ...first, severity, findings, members: [], contacts };

  const all = findings.map(statementOf);
  const [detail = [], remedy = []] = (["detail", "remedy"] as const).map((part) =>
    all.every((each) => textOf(each[part]) === textOf(first[part])) ? first[part] : [],
  );
  const fixes = first.fixes.filter((fix) => all.every((each) => each.fixes.map(fixKey).includes(fixKey(fix))));
  const members = all.map((each) => ({
    ...each,
    detail: detail.length > 0 ? [] : each.detail,
    remedy: remedy.length > 0 ? [] : each.remedy,
    fixes: each.fixes.filter((fix) => !fixes.map(fixKey).includes(fixKey(fix))),
  }));
  const workloads = new Set(findings.flatMap((finding) => finding.workloads.map(({ uid }) => uid)));
  const extent = workloads.size > 1 ? count(workloads.size, "workload") : count(findings.length, "finding");
  const title = [`${capitalised(code.replaceAll("-", " "))}: ${extent}`];
  return { severity, title, detail, remedy, fixes, findings, members, contacts };
}

/** The groups keep the order of `findings`. Within one, the longest outage comes first, then the most pods. */
export function findingGroups(
  findings: readonly Finding[],
  impacts: readonly WorkloadImpact[] = [],
  fixesOf: FixesOf = ({ fixes = [] }) => fixes,
): FindingGroup[] {
  const outages = new Map(
    impacts.map(({ workload, outageSeconds }) => [workload.uid, outageSeconds ?? Number.MAX_VALUE]),
  );
  const outageOf = ({ workloads }: Finding): number =>
    Math.max(0, ...workloads.map(({ uid }) => outages.get(uid) ?? 0));
  return groups(findings, kindOf).map((group) =>
    groupOf(
      group.sort((a, b) => outageOf(b) - outageOf(a) || b.pods.length - a.pods.length),
      fixesOf,
    ),
  );
}
