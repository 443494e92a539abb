import { amendmentFlags } from "@/lib/api/command";
import { findingGroups, type FindingGroup, type Statement } from "@/lib/api/finding-groups";
import { textOf } from "@/lib/api/message";
import type { Finding } from "@/lib/api/preview";
import { fixWords } from "@/lib/api/report";
import type { FixStep } from "@/lib/api/what-if";
import { paragraph } from "../terminal/paragraph";
import { bold, styled, type Line } from "../terminal/text";
import { coloured } from "./format";

const INDENT = " ".repeat(9);

export const commandLines = ({ command, yaml, managedBy }: Partial<FixStep>, indent: string): Line[] => [
  ...(command ? [[indent, styled("cyan", `$ ${command}`)]] : []),
  ...(yaml ? [`${managedBy} manages it, so change its source:`, ...yaml.trim().split("\n")] : []).map(
    (line) => indent + line,
  ),
];

const adviceLines = ({ remedy, command, fixes }: Statement, indent: string): Line[] => [
  ...paragraph(textOf(remedy), indent),
  ...commandLines({ command }, indent),
  ...fixes.flatMap((fix) => [
    ...paragraph(`Fix: ${fixWords(fix)}`, indent),
    ...(fix.command ? commandLines(fix, `${indent}  `) : [[`${indent}  `, styled("cyan", amendmentFlags(fix))]]),
  ]),
];

export const groupLines = (group: FindingGroup): Line[] => [
  [coloured(group.severity, group.severity.toUpperCase().padEnd(INDENT.length)), bold(textOf(group.title))],
  ...paragraph(textOf(group.detail), INDENT),
  ...group.members.flatMap((member) => [
    ...paragraph(`- ${textOf(member.title)}${group.severity === "info" ? "" : ` (${member.finding.id})`}`, INDENT),
    ...paragraph(textOf(member.detail), `${INDENT}  `),
    ...adviceLines(member, `${INDENT}  `),
  ]),
  ...adviceLines(group, INDENT),
  ...(group.contacts.length > 0 ? paragraph(`Tell: ${group.contacts.join(", ")}`, INDENT) : []),
];

/** One entry for each cause, followed by an empty line. */
export const findingLines = (findings: Finding[]): Line[] =>
  findingGroups(findings).flatMap((group) => [...groupLines(group), ""]);
