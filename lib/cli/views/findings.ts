import { amendmentFlags, fixWords } from "@/lib/api/fix-words";
import type { FixStep } from "@/lib/api/what-if";
import type { Finding } from "@/lib/api/preview";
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

/** Each is followed by an empty line. */
export const findingLines = (findings: Finding[]): Line[] =>
  findings.flatMap(({ severity, title, message, remedy, command, contacts, fixes = [] }) => {
    const cause = message.slice(title.length).trim();
    return [
      [coloured(severity, severity.toUpperCase().padEnd(INDENT.length)), bold(title)],
      ...[cause, remedy].filter(Boolean).flatMap((text) => paragraph(text, INDENT)),
      ...(command ? [[INDENT, styled("cyan", `$ ${command}`)]] : []),
      ...fixes.flatMap((fix) => fixLines(fix, `Fix: ${fixWords(fix)}`, INDENT)),
      ...(severity !== "info" && contacts.length ? paragraph(`Tell: ${contacts.join(", ")}`, INDENT) : []),
      "",
    ];
  });
