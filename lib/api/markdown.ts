import { acceptFlags } from "./acceptance";
import { fixWords } from "./fix-words";
import { moreNodes, type FixStep, type WhatIf } from "./what-if";
import prettyMs from "pretty-ms";
import { amendmentFlags, commandFor } from "./command";
import { listed } from "./common";
import { findingGroups, ownWords, type FindingGroup } from "./finding-groups";
import { inContext } from "./in-context";
import type { Finding, Preview, PreviewPod, WorkloadImpact } from "./preview";

const ADDRESS = /((?<![\w.+%-])[\w.+%-]+@[\w.@-]*\w)/;

/** One line that renders as the text itself: no markup, link, mention or table cell can come of it. */
export const markdownText = (text: string): string =>
  text
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ")
    .trim()
    .split(ADDRESS)
    // No link is made within a code span, and a search still finds the address.
    .map((part, index, parts) =>
      index % 2 && parts[index - 1]?.at(-1) !== "`" && parts[index + 1]?.[0] !== "`" ? `\`${part}\`` : escaped(part),
    )
    .join("");

const escaped = (text: string): string =>
  text
    .replace(/[\\`*_[\]<>|~&#$]|^[-+=]|(?<=^\d+)[.)](?!\S)|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    // Mentions are found after escapes are resolved, so only a character in between stops them.
    .replaceAll("@", "@\u2060");

/** Cells are text, and are escaped here. */
export function markdownTable(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const line = (cells: readonly (string | number)[]): string =>
    `| ${cells.map((cell) => markdownText(`${cell}`)).join(" | ")} |`;
  return [line(head), `|${" --- |".repeat(head.length)}`, ...rows.map(line)].join("\n");
}

function codeBlock(command: string, language = "sh"): string {
  const fence = "`".repeat(Math.max(2, ...(command.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${command}\n${fence}`;
}

export const roughly = (seconds: number): string =>
  prettyMs(Math.ceil(seconds) * 1000, { unitCount: 2 }).replace("0ms", "0s");

const SEVERITIES = { blocker: "Blocker", risk: "Risk", info: "Note" } as const;

export const SERVER_CHECKS = {
  done: "The API server's dry run is included.",
  "not-asked": "The API server's dry run was left out, so admission and missing rights are not checked.",
  "no-server": "This is a rehearsal with no API server, so admission and missing rights are not checked.",
} as const;

const fixBlocks = (step: FixStep, words: string, context?: string): string[] => [
  words,
  codeBlock(step.command ? inContext(step.command, context) : amendmentFlags(step)),
  ...(step.yaml
    ? [markdownText(`${step.managedBy} manages it, so change its source:`), codeBlock(step.yaml.trim(), "yaml")]
    : []),
];

export const whatIfBlocks = (whatIf: WhatIf | undefined): string[] =>
  whatIf
    ? [
        `> **This is a what-if.** ${markdownText(whatIf.summary)} None of that has been done, and no run can start from this.`,
        ...(whatIf.changes.length > 0 ? [whatIf.changes.map((change) => `- ${markdownText(change)}`).join("\n")] : []),
      ]
    : [];

function adviceBlocks({ needs = [], wayToSafe }: Preview, context?: string): string[] {
  const steps = wayToSafe?.steps ?? [];
  return [
    ...(needs.length > 0 ? [markdownText(`So that no pod lacks a node, it takes ${moreNodes(needs)}.`)] : []),
    ...(wayToSafe ? ["## The shortest way to safe", markdownText(wayToSafe.summary)] : []),
    ...steps.flatMap((step) => fixBlocks(step, markdownText(`${step.title}. ${step.cost}`), context)),
  ];
}

/** The command that does what was previewed, and accepts its findings and no others. */
export const approvedCommand = (preview: Preview, context?: string): string =>
  `${commandFor(preview, context)} ${acceptFlags(preview.findings.filter(({ severity }) => severity !== "info"))}`.trim();

function groupBlocks(group: FindingGroup, context?: string): string[] {
  const { severity, title, findings, cause = "", remedy = "" } = group;
  const contacts = [...new Set(findings.flatMap((finding) => finding.contacts))];
  const memberBlocks = (finding: Finding): string[] => [
    findings.length > 1
      ? `**${markdownText(finding.title)}** ${markdownText([...ownWords(finding, group), `(${finding.id})`].join(" "))}`
      : "",
    finding.command && !finding.fixes?.some(({ command }) => command === finding.command)
      ? codeBlock(inContext(finding.command, context))
      : "",
    ...(finding.fixes ?? []).flatMap((fix) => fixBlocks(fix, `**Fix:** ${markdownText(fixWords(fix))}`, context)),
  ];
  return [
    `### ${SEVERITIES[severity]}: ${markdownText(title)}`,
    markdownText(`${cause} ${remedy}`),
    ...findings.flatMap(memberBlocks),
    contacts.length > 0 ? `Tell: ${markdownText(contacts.join(", "))}` : "",
  ].filter(Boolean);
}

export function outageOf({ readyNow, readyLowest, outageSeconds }: WorkloadImpact): string {
  if (readyNow === 0) return "down already";
  if (readyLowest > 0) return "none";
  return outageSeconds === null ? "does not end" : `about ${roughly(outageSeconds)}`;
}

/** In a roll, a pod that is moved twice can end where it began. */
export const endsWhereItBegan = ({ node, target }: Pick<PreviewPod, "node" | "target">): boolean => target === node;

const targetOf = (pod: PreviewPod): string =>
  endsWhereItBegan(pod) ? "away, and back after this node's maintenance" : (pod.target ?? "");

const section = (title: string, head: string[], rows: (string | number)[][]): string[] =>
  rows.length > 0 ? [`## ${title}`, markdownTable(head, rows)] : [];

/** The whole preview, for a change ticket. */
export function previewMarkdown(preview: Preview, context: string): string {
  const { verdict, summary, nodes, options, findings, workloads, pods, loads, roll, whatIf } = preview;
  const share = (used: number, all: number): string => `${all > 0 ? Math.round((100 * used) / all) : 0}%`;
  const named = preview.serverCheck === "no-server" ? undefined : context;
  const estimate =
    verdict === "blocked"
      ? "no end while it is blocked"
      : `${roughly(preview.estimatedSeconds)}${roll ? ", without maintenance" : ""}`;
  return [
    `# ${whatIf ? "What if: " : ""}${whatIf?.lose ? "Loss" : options.roll ? "Roll" : "Drain"} of ${markdownText(`${listed(nodes)} on ${context}`)}: ${verdict}`,
    `${markdownText(summary)} Estimated time: ${estimate}. ${SERVER_CHECKS[preview.serverCheck]}`,
    ...(whatIf ? whatIfBlocks(whatIf) : [codeBlock(approvedCommand(preview, named))]),
    ...adviceBlocks(preview, named),
    ...(findings.length > 0
      ? ["## Findings", ...findingGroups(findings, workloads).flatMap((group) => groupBlocks(group, named))]
      : []),
    ...section(
      "Order",
      ["Step", "Nodes", "Estimated time", "What happens"],
      roll?.steps.map((step, index) => [index + 1, step.nodes.join(", "), roughly(step.seconds), step.summary]) ?? [],
    ),
    ...section(
      "Workloads",
      ["Workload", "Kind", "Ready now", "Lowest", "At the end", "Estimated outage", "Tell"],
      workloads.map((impact) => [
        `${impact.workload.namespace}/${impact.workload.name}`,
        impact.workload.kind,
        impact.readyNow,
        impact.readyLowest,
        impact.readyAfter,
        outageOf(impact),
        impact.contact,
      ]),
    ),
    ...section(
      "Pods",
      ["Pod", "Node", "Outcome", "Likely target", "Note"],
      pods.map((pod) => [`${pod.namespace}/${pod.name}`, pod.node, pod.outcome, targetOf(pod), pod.note ?? ""]),
    ),
    ...section(
      "Requested on each node, before and after",
      ["Node", "CPU", "Memory", "Pods"],
      loads.map(({ node, allocatable, before, after }) => [
        node,
        `${share(before.cpu, allocatable.cpu)} → ${share(after.cpu, allocatable.cpu)}`,
        `${share(before.memory, allocatable.memory)} → ${share(after.memory, allocatable.memory)}`,
        `${before.pods} → ${after.pods}`,
      ]),
    ),
  ].join("\n\n");
}
