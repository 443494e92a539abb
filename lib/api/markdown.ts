import { amendmentFlags } from "./command";
import type { FindingGroup, Statement } from "./finding-groups";
import { inContext } from "./in-context";
import { textOf } from "./message";
import type { Preview } from "./preview";
import { approvedCommand, fixWords, reportOf } from "./report";
import { whatIfWords, type FixStep, type WhatIf } from "./what-if";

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

const SEVERITIES = { blocker: "Blocker", risk: "Risk", info: "Note" } as const;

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
        `> **This is a what-if.** ${markdownText(whatIfWords(whatIf))} No run can start from this.`,
        ...(whatIf.changes.length > 0 ? [whatIf.changes.map((change) => `- ${markdownText(change)}`).join("\n")] : []),
      ]
    : [];

const adviceBlocks = ({ command, fixes }: Statement, context?: string): string[] => [
  ...(command ? [codeBlock(inContext(command, context))] : []),
  ...fixes.flatMap((fix) => fixBlocks(fix, `**Fix:** ${markdownText(fixWords(fix))}`, context)),
];

const bodyOf = ({ detail, remedy }: Statement): string => `${textOf(detail)} ${textOf(remedy)}`;

const groupBlocks = (group: FindingGroup, context?: string): string[] => [
  `### ${SEVERITIES[group.severity]}: ${markdownText(textOf(group.title))}`,
  markdownText(bodyOf(group)),
  ...group.members.flatMap((member) => [
    `**${markdownText(textOf(member.title))}** ${markdownText(`${bodyOf(member)} (${member.finding.id})`)}`,
    ...adviceBlocks(member, context),
  ]),
  ...adviceBlocks(group, context),
  group.contacts.length > 0 ? `Tell: ${markdownText(group.contacts.join(", "))}` : "",
];

/** The whole preview, for a change ticket. */
export function previewMarkdown(preview: Preview, context: string): string {
  const { verdict, summary, subject, notes, groups, way, needs = "", tables } = reportOf(preview, context, "whole");
  const { whatIf } = preview;
  const named = preview.serverCheck === "no-server" ? undefined : context;
  return [
    `# ${whatIf ? "What if: " : ""}${markdownText(subject)}: ${verdict}`,
    markdownText([summary, ...notes].join(" ")),
    ...(whatIf ? whatIfBlocks(whatIf) : [codeBlock(approvedCommand(preview, named))]),
    ...(groups.length > 0 ? ["## Findings", ...groups.flatMap((group) => groupBlocks(group, named))] : []),
    way || needs ? "## What to do" : "",
    markdownText(way?.title ?? ""),
    ...(way?.steps ?? []).flatMap((step) => fixBlocks(step, markdownText(`${step.title}. ${step.cost}`), named)),
    markdownText(needs),
    ...tables.flatMap(({ title, head, rows, note = "" }) => [
      `## ${title}`,
      markdownTable(head, rows),
      markdownText(note),
    ]),
  ]
    .filter(Boolean)
    .join("\n\n");
}
