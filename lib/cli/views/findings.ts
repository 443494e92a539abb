import type { Finding } from "@/lib/api/preview";
import { paragraph } from "../terminal/paragraph";
import { bold, styled, type Line } from "../terminal/text";
import { coloured } from "./format";

const INDENT = " ".repeat(9);

/** Each is followed by an empty line. */
export const findingLines = (findings: Finding[]): Line[] =>
  findings.flatMap(({ severity, title, message, remedy, command, contacts }) => {
    const cause = message.slice(title.length).trim();
    return [
      [coloured(severity, severity.toUpperCase().padEnd(INDENT.length)), bold(title)],
      ...[cause, remedy].filter(Boolean).flatMap((text) => paragraph(text, INDENT)),
      ...(command ? [[INDENT, styled("cyan", `$ ${command}`)]] : []),
      ...(severity !== "info" && contacts.length ? paragraph(`Tell: ${contacts.join(", ")}`, INDENT) : []),
      "",
    ];
  });
