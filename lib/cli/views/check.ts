import { verdictSchema } from "@/lib/api/common";
import type { Check } from "@/lib/api/preview";
import { blockersOf, readinessTables, tally } from "@/lib/api/readiness";
import { table } from "../terminal/table";
import type { Line, Span } from "../terminal/text";
import { findingLines } from "./findings";
import { coloured } from "./format";
import { whatIfLines } from "./preview";

function cell(text: string, column: number): Span {
  const verdict = column === 1 ? verdictSchema.safeParse(text).data : undefined;
  return verdict ? coloured(verdict) : text;
}

export const checkLines = (check: Check, cluster: string): Line[] => [
  ...whatIfLines(check.whatIf),
  ...readinessTables(check).flatMap(({ head, rows }) => [
    ...table(
      head,
      rows.map((row) => row.map(cell)),
    ),
    "",
  ]),
  ...findingLines(blockersOf(check)),
  [coloured(check.verdict, `${check.verdict.toUpperCase()}  `), tally(check, cluster)],
];
