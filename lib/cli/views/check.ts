import type { Check } from "@/lib/api/preview";
import { blockersOf, readinessTables, tally } from "@/lib/api/readiness";
import type { Line } from "../terminal/text";
import { findingLines } from "./findings";
import { coloured, tableLines } from "./format";
import { whatIfLines } from "./preview";

export const checkLines = (check: Check, cluster: string): Line[] => [
  ...whatIfLines(check.whatIf),
  ...readinessTables(check).flatMap((each) => [...tableLines(each), ""]),
  ...findingLines(blockersOf(check)),
  ...check.caveats,
  [coloured(check.verdict, `${check.verdict.toUpperCase()}  `), tally(check, cluster)],
];
