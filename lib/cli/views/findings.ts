import { findingGroups, ownWords, type FindingGroup } from "@/lib/api/finding-groups";
import { amendmentFlags } from "@/lib/api/command";
import { fixWords } from "@/lib/api/fix-words";
import type { FixStep } from "@/lib/api/what-if";
import type { Finding, WorkloadImpact } from "@/lib/api/preview";
import { paragraph } from "../terminal/paragraph";
import { bold, styled, type Line } from "../terminal/text";
import { coloured } from "./format";

const INDENT = " ".repeat(9);

/** With the command that makes the change, or else the flags. */
export const fixLines = (step: FixStep, words: string, indent: string): Line[] => [
  ...paragraph(words, indent),
  [indent, "  ", styled("cyan", step.command ? `$ ${step.command}` : amendmentFlags(step))],
  ...(step.yaml ? [`${step.managedBy} manages it, so change its source:`, ...step.yaml.trim().split("\n")] : []).map(
    (line) => `${indent}  ${line}`,
  ),
];

const sentences = (texts: (string | undefined)[], indent: string): Line[] =>
  texts.flatMap((text) => (text ? paragraph(text, indent) : []));

const waysOut = ({ command, fixes = [] }: Finding, indent: string): Line[] => [
  ...(command && !fixes.some((fix) => fix.command === command) ? [[indent, styled("cyan", `$ ${command}`)]] : []),
  ...fixes.flatMap((fix) => fixLines(fix, `Fix: ${fixWords(fix)}`, indent)),
];

function groupLines(group: FindingGroup): Line[] {
  const { severity, title, findings, cause, remedy } = group;
  const [first] = findings;
  const contacts = severity === "info" ? [] : [...new Set(findings.flatMap((finding) => finding.contacts))];
  const member = (finding: Finding): Line[] => [
    ...paragraph(`- ${finding.title}${severity === "info" ? "" : ` (${finding.id})`}`, INDENT),
    ...sentences(ownWords(finding, group), `${INDENT}  `),
    ...waysOut(finding, `${INDENT}  `),
  ];
  return [
    [coloured(severity, severity.toUpperCase().padEnd(INDENT.length)), bold(title)],
    ...sentences([cause], INDENT),
    ...(findings.length > 1 ? findings.flatMap(member) : []),
    ...sentences([remedy], INDENT),
    ...(findings.length > 1 ? [] : waysOut(first, INDENT)),
    ...(contacts.length > 0 ? paragraph(`Tell: ${contacts.join(", ")}`, INDENT) : []),
    "",
  ];
}

/** One entry for each cause, followed by an empty line. */
export const findingLines = (findings: Finding[], impacts?: WorkloadImpact[]): Line[] =>
  findingGroups(findings, impacts).flatMap(groupLines);
