import { count } from "./common";
import { groups } from "./group";
import type { Finding, WorkloadImpact } from "./preview";

/** Findings with one cause. Each keeps its id, and is accepted by itself. */
export interface FindingGroup {
  severity: Finding["severity"];
  /** A lone finding's own title. */
  title: string;
  /** Worst first. */
  findings: [Finding, ...Finding[]];
  /** Only where it is the same for all of them, so that it is said once. */
  cause?: string;
  remedy?: string;
}

/** A message repeats its title before the cause. */
export const causeOf = ({ title, message }: Finding): string =>
  message.startsWith(title) ? message.slice(title.length).replace(/^[.:]?\s*/, "") : message;

/** What a member has to say that its group does not. */
export const ownWords = (finding: Finding, { cause, remedy }: FindingGroup): string[] => [
  ...(cause === undefined ? [causeOf(finding)] : []),
  ...(remedy === undefined ? [finding.remedy] : []),
];

/** One code can have several causes. Their remedies tell them apart, once names and numbers are left out. */
function kindOf({ severity, code, remedy, workloads }: Finding): string {
  const names = new Set(workloads.map(({ name }) => name));
  const words = remedy.split(/[\s.,:']+/).filter((word) => !names.has(word) && !/[\d/]/.test(word));
  return [severity, code, ...words].join(" ");
}

function groupOf(findings: FindingGroup["findings"]): FindingGroup {
  const [first] = findings;
  const shared = (textOf: (finding: Finding) => string): string | undefined =>
    findings.every((finding) => textOf(finding) === textOf(first)) ? textOf(first) : undefined;
  const workloads = new Set(findings.flatMap((finding) => finding.workloads.map(({ uid }) => uid)));
  const what = first.code.replaceAll("-", " ").replace(/^./, (letter) => letter.toUpperCase());
  const extent = workloads.size > 1 ? count(workloads.size, "workload") : count(findings.length, "finding");
  return {
    severity: first.severity,
    title: findings.length > 1 ? `${what}: ${extent}` : first.title,
    findings,
    cause: shared(causeOf),
    remedy: shared(({ remedy }) => remedy),
  };
}

/** The groups keep the order of `findings`. Within one, the longest outage comes first, then the most pods. */
export function findingGroups(findings: readonly Finding[], impacts: readonly WorkloadImpact[] = []): FindingGroup[] {
  const outages = new Map(
    impacts.map(({ workload, outageSeconds }) => [workload.uid, outageSeconds ?? Number.MAX_VALUE]),
  );
  const outageOf = ({ workloads }: Finding): number =>
    Math.max(0, ...workloads.map(({ uid }) => outages.get(uid) ?? 0));
  return groups(findings, kindOf).map((group) =>
    groupOf(group.sort((a, b) => outageOf(b) - outageOf(a) || b.pods.length - a.pods.length)),
  );
}
