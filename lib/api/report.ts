import { acceptFlags } from "./acceptance";
import { commandFor, commandWords } from "./command";
import { count, listed, type Outcome, type Verdict } from "./common";
import { findingGroups, fixKey, type FindingGroup, type Offer, type Statement } from "./finding-groups";
import { roughly } from "./message";
import { optionsSchema } from "./options";
import type { Preview, PreviewPod } from "./preview";
import { fullName, loadTable, orderTable, podTable, workloadTable, type TextTable } from "./preview-tables";
import { amended, moreNodes, type FixStep } from "./what-if";

/** What a preview has to say, in the order in which it is read. The terminal, Markdown and the page only lay it out. */
export interface Report {
  verdict: Verdict;
  /** Without the question of a what-if, which is shown apart. */
  summary: string;
  /** "Drain of a on prod". */
  subject: string;
  /** How long it would take, and what was not checked. */
  notes: string[];
  /** Every risk and blocker, then the notes. A fix stands once: under `way`, or else where it first helps. */
  groups: FindingGroup[];
  way?: { title: string; steps: FixStep[] };
  /** The nodes to add, where `way` does not add just these. */
  needs?: string;
  tables: TextTable[];
  /** The pods that are in no table. */
  otherPods?: string;
  /** The words after `sluice`. */
  next?: { title: string; words: string[] };
}

/** The most rows of a table in a brief report. Findings are never cut. */
const FEW_ROWS = 8;

const SERVER_CHECKS = {
  done: "The API server's dry run is included.",
  "not-asked": "The API server's dry run was left out, so admission and missing rights are not checked.",
  "no-server": "This is a rehearsal with no API server, so admission and missing rights are not checked.",
} as const;

/** A loss takes no time, and nobody is asked. */
export function estimateOf({ verdict, estimatedSeconds, options, whatIf }: Preview): string | undefined {
  if (whatIf?.lose) return undefined;
  if (verdict === "blocked") return "no end while it is blocked";
  return `about ${roughly(Math.max(1, estimatedSeconds))}${options.roll ? ", plus maintenance" : ""}`;
}

export function needsOf({ needs = [], wayToSafe }: Preview): string | undefined {
  const isSaid = moreNodes(wayToSafe?.assume?.addNodes ?? []) === moreNodes(needs);
  return needs.length === 0 || isSaid ? undefined : `So that no pod lacks a node, it takes ${moreNodes(needs)}.`;
}

/** A fix, what it costs and what it leads to. */
export const fixWords = ({ title, cost, verdict, leaves = [] }: Offer): string =>
  [
    `${title}.`,
    cost,
    leaves.length > 0 && `But then: ${leaves.join(" ")}`,
    verdict && `With it the preview is ${verdict}.`,
  ]
    .filter(Boolean)
    .join(" ");

/** Planned again, a roll might go in another order than the one that was read. */
const asShown = ({ nodes, options }: Pick<Preview, "nodes" | "options">): Pick<Preview, "nodes" | "options"> => ({
  nodes,
  options: options.roll && nodes.length > 1 ? { ...options, order: "given" } : options,
});

/** The command that does what was previewed, and accepts its findings and no others. */
export const approvedCommand = (preview: Preview, context?: string): string =>
  `${commandFor(asShown(preview), context)} ${acceptFlags(preview.findings.filter(({ severity }) => severity !== "info"))}`.trim();

function wayOf({ wayToSafe: way }: Preview): Report["way"] {
  if (!way?.steps.length) return way && { title: way.summary, steps: [] };
  if (way.verdict === "safe") return { title: "The shortest way to safe:", steps: way.steps };
  const tried = way.complete ? "" : " (not every fix was tried)";
  return { title: `The least harm found${tried}, which is still ${way.verdict}:`, steps: way.steps };
}

function groupsOf({ findings, workloads, wayToSafe }: Preview, isBrief: boolean): FindingGroup[] {
  const steps = wayToSafe?.steps ?? [];
  const said = new Set(steps.map(fixKey));
  const once = <Said extends Statement>(statement: Said): Said => {
    // In brief, one fix is enough for a finding.
    const offered = isBrief && statement.fixes.some((fix) => said.has(fixKey(fix))) ? [] : statement.fixes;
    const fixes = offered.slice(0, isBrief ? 1 : undefined).filter((fix) => !said.has(fixKey(fix)));
    for (const fix of fixes) said.add(fixKey(fix));
    const command = steps.some((step) => step.command === statement.command) ? undefined : statement.command;
    return { ...statement, fixes, command };
  };
  return findingGroups(findings, workloads).map((group) => {
    if (isBrief && group.severity === "info")
      return { ...group, detail: [], remedy: [], command: undefined, fixes: [], members: [] };
    const members =
      isBrief && group.fixes.length > 0 ? group.members.map((each) => ({ ...each, fixes: [] })) : group.members;
    return { ...once(group), members: members.map(once) };
  });
}

function cut(table: TextTable): TextTable {
  const more = table.rows.length - FEW_ROWS;
  if (more <= 0) return table;
  return { ...table, rows: table.rows.slice(0, FEW_ROWS), note: `And ${more} more. ${table.note ?? ""}`.trim() };
}

type Counted = [one: string, many: string];

const WAITING: Counted = ["pod waits for its node to return.", "pods wait for their node to return."];
const UNTROUBLED: Partial<Record<Outcome, Counted>> = {
  moves: ["pod moves without trouble.", "pods move without trouble."],
  gone: ["pod goes and is not missed.", "pods go and are not missed."],
  stays: ["pod stays (daemon, mirror or not selected).", "pods stay (daemon, mirror or not selected)."],
};
const UNTROUBLED_IF_LOST: typeof UNTROUBLED = {
  ...UNTROUBLED,
  moves: ["pod is replaced elsewhere.", "pods are replaced elsewhere."],
  stays: ["daemon or mirror pod goes down with its node.", "daemon or mirror pods go down with their node."],
};

function briefTables(preview: Preview): Pick<Report, "tables" | "otherPods"> {
  const named = new Set(preview.findings.flatMap(({ severity, pods }) => (severity === "info" ? [] : pods)));
  const untroubled = preview.whatIf?.lose ? UNTROUBLED_IF_LOST : UNTROUBLED;
  const wordsFor = (pod: PreviewPod): Counted | undefined =>
    named.has(fullName(pod)) ? undefined : pod.untilNodeReturns ? WAITING : untroubled[pod.outcome];
  const isTroubled = (pod: PreviewPod): boolean => !wordsFor(pod);
  const counts = [...Object.values(untroubled), WAITING].flatMap((words) => {
    const { length } = preview.pods.filter((pod) => wordsFor(pod) === words);
    return length > 0 ? [count(length, ...words)] : [];
  });
  return {
    tables: [orderTable(preview), podTable(preview.pods.filter(isTroubled))].map(cut),
    otherPods: preview.pods.length > 0 ? counts.join(" ") : "No pod has to leave.",
  };
}

/** It never accepts a finding: a run asks about what is left. */
function nextOf(preview: Preview): Report["next"] {
  const { nodes, verdict, whatIf, wayToSafe: way } = preview;
  if (whatIf || (way?.verdict ?? verdict) === "blocked") return undefined;
  const options = optionsSchema.parse(amended({ options: preview.options }, { options: way?.options }).options);
  const [kind = "", ...rest] = commandWords(way?.steps.length ? { nodes, options } : asShown(preview));
  if (way?.assume)
    return { title: "Then preview again:", words: ["preview", ...rest, ...(options.roll ? ["--roll"] : [])] };
  // Giving this option accepts its risk, so nothing would be asked.
  if (options.poweredOff) return { title: "Only once you have seen that the machine is off:", words: [kind, ...rest] };
  const isSafe = (way?.verdict ?? verdict) === "safe";
  return { title: isSafe ? "Next:" : "To go on, and be asked about each risk:", words: [kind, ...rest] };
}

export function reportOf(preview: Preview, cluster: string, length: "brief" | "whole"): Report {
  const { verdict, summary, nodes, options, whatIf, serverCheck, pods } = preview;
  const estimate = estimateOf(preview);
  const isBrief = length === "brief";
  const { tables, otherPods } = isBrief
    ? briefTables(preview)
    : { tables: [orderTable(preview), workloadTable(preview), podTable(pods), loadTable(preview)] };
  return {
    verdict,
    summary: whatIf ? summary.replace(whatIf.summary, "").trim() : summary,
    subject: `${whatIf?.lose ? "Loss" : options.roll ? "Roll" : "Drain"} of ${listed(nodes)} on ${cluster}`,
    notes: estimate ? [`Estimated time: ${estimate}.`, SERVER_CHECKS[serverCheck]] : [],
    groups: groupsOf(preview, isBrief),
    way: wayOf(preview),
    needs: isBrief && preview.wayToSafe?.verdict === "safe" ? undefined : needsOf(preview),
    tables: tables.filter(({ rows }) => rows.length > 0),
    otherPods,
    next: nextOf(preview),
  };
}
