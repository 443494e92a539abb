import { listed } from "@/lib/api/common";
import type { Preview } from "@/lib/api/preview";
import { fixWords, reportOf } from "@/lib/api/report";
import { whatIfWords, type WhatIf } from "@/lib/api/what-if";
import type { Hint } from "../run/hints";
import { paragraph } from "../terminal/paragraph";
import { bold, dim, styled, type Line } from "../terminal/text";
import { commandLines, groupLines } from "./findings";
import { coloured, tableLines } from "./format";

/** Without `hint` it has no next command, as before a run's question. */
export function previewLines(preview: Preview, cluster: string, hint?: Hint, isWide = false): Line[] {
  const report = reportOf(preview, cluster, isWide ? "whole" : "brief");
  const { verdict, groups, way, needs = "", otherPods, next } = report;
  const label = `${verdict.toUpperCase()}  `;
  const [first = "", ...rest] = paragraph(report.summary, " ".repeat(label.length));
  const stepLines = way?.steps.flatMap((step, index) => [
    ...paragraph(`${index + 1}. ${fixWords({ title: step.title, cost: step.cost })}`, "  "),
    ...commandLines(step, "     "),
  ]);
  const blocks: Line[][] = [
    [
      [coloured(verdict, label), first.trimStart()],
      ...rest,
      ...paragraph([`${report.subject}.`, ...report.notes].join(" ")).map(dim),
    ],
    ...groups.filter(({ severity }) => severity !== "info").map(groupLines),
    groups.filter(({ severity }) => severity === "info").flatMap(groupLines),
    ...report.tables.map(tableLines),
    otherPods ? [dim(hint ? `${otherPods} -o wide has all.` : otherPods)] : [],
    [...paragraph(way?.title ?? "").map(bold), ...(stepLines ?? []), ...paragraph(needs)],
    next && hint ? [[bold(`${next.title} `), styled("cyan", hint(...next.words))]] : [],
  ];
  return [
    ...whatIfLines(preview.whatIf),
    ...blocks.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1),
  ];
}

export const whatIfLines = (whatIf: WhatIf | undefined): Line[] =>
  whatIf
    ? [
        [styled("cyan", "WHAT-IF  "), whatIfWords(whatIf)],
        ...whatIf.changes.map((change) => `  ${change}`),
        ...(whatIf.ignored.length > 0 ? [dim(`  With no bearing on a drain: ${listed(whatIf.ignored)}`)] : []),
        "",
      ]
    : [];
