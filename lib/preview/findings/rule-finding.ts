import type { Code } from "@/lib/api/finding-codes";
import type { Verdict, WorkloadRef } from "@/lib/api/common";
import { compareScores, distinct, least, type Group } from "@/lib/api/group";
import { say, textOf, type Message } from "@/lib/api/message";
import type { Finding, FindingParts, Size } from "@/lib/api/preview";
import { memo } from "@/lib/cluster/memo";
import { draw } from "@/lib/scheduler/draw";
import { severityOf, sizeOf, subjectsOf } from "../invariants/breach";
import { byWorkload, type Subject } from "../outcomes/moves";
import { CODES } from "./codes";
import type { Wording } from "./rule";

/** A rule's wording, with the severity and size of what it explains. */
export interface RuleFinding extends Omit<Wording, "title" | "detail" | "remedy" | "explains"> {
  severity: Finding["severity"];
  size: Size;
  parts: FindingParts;
  about: readonly Subject[];
}

export const severityRank = (severity: Finding["severity"]): number => ["info", "risk", "blocker"].indexOf(severity);

export function ruleFindingOf({ title, detail, remedy, explains = [], ...wording }: Wording): RuleFinding {
  const about = wording.about ?? distinct(explains.flatMap(subjectsOf));
  const asMessage = (words: Wording["title"]): Message => (typeof words === "string" ? [words] : words);
  return {
    ...wording,
    severity: least(["info", ...explains.map(severityOf)], (severity) => [-severityRank(severity)]),
    size: sizeOf(explains, about),
    parts: { title: asMessage(title), detail: asMessage(detail), remedy: asMessage(remedy) },
    about,
  };
}

export const titleOf = memo(({ parts }: RuleFinding): string => textOf(parts.title));

export const withRemark = (finding: RuleFinding, remark: Message): RuleFinding => ({
  ...finding,
  parts: { ...finding.parts, detail: say`${finding.parts.detail} ${remark}` },
});

/** In the words of the first that has the most pods, and with each measure at its largest. */
export function atLargest(alike: Group<RuleFinding>): RuleFinding {
  if (alike.length === 1) return alike[0];
  const most = (measure: keyof Size): number => Math.max(...alike.map(({ size }) => size[measure]));
  const size = { pods: most("pods"), missing: most("missing"), outageSeconds: most("outageSeconds") };
  return { ...least(alike, (finding) => [-finding.size.pods]), size };
}

export const workloadsOf = ({ about }: Pick<RuleFinding, "about">): WorkloadRef[] =>
  byWorkload(about).map(([{ workload }]) => workload);

/** These are about a node or a right, and the same whichever pods they touch. */
const NOT_ABOUT_WORKLOADS: readonly Code[] = ["cordon-refused", "dead-node", "cannot-list"];

/** The same for a harm of any size. */
export const idOf = memo((finding: RuleFinding): string => {
  const workloads = NOT_ABOUT_WORKLOADS.includes(finding.code) ? [] : workloadsOf(finding);
  const names = distinct(workloads.map(({ kind, namespace, name }) => `${kind} ${namespace}/${name}`)).sort();
  const identity = JSON.stringify([finding.severity, finding.cause, names]);
  return `${finding.code}-${[0, 1].map((seed) => draw(seed, identity).toString(36).padStart(7, "0")).join("")}`;
});

export const alarms = (findings: readonly RuleFinding[]): RuleFinding[] =>
  findings.filter(({ severity }) => severity !== "info");

export function verdictOf(findings: readonly RuleFinding[]): Verdict {
  if (findings.some(({ severity }) => severity === "blocker")) return "blocked";
  return alarms(findings).length > 0 ? "risky" : "safe";
}

const CODE_ORDER = Object.keys(CODES);
const gravityOf = ({ severity, code }: RuleFinding): number[] => [-severityRank(severity), CODE_ORDER.indexOf(code)];

export const byGravity = (a: RuleFinding, b: RuleFinding): number =>
  compareScores(gravityOf(a), gravityOf(b)) || (titleOf(a) < titleOf(b) ? -1 : 1);
