import { count } from "@/lib/api/common";
import { markdownTable, markdownText } from "@/lib/api/markdown";
import type { Check, CheckEntry, Finding } from "@/lib/api/preview";
import { table } from "../terminal/table";
import type { Line } from "../terminal/text";
import { findingLines } from "./findings";
import { coloured } from "./format";

/** The same cause often blocks many nodes. */
const blockersOf = ({ nodes }: Check): Finding[] => [
  ...new Map(
    nodes.flatMap(({ findings }) =>
      findings.filter(({ severity }) => severity === "blocker").map((each) => [each.id, each]),
    ),
  ).values(),
];

function tally({ nodes }: Check, cluster: string): string {
  const [safe, risky, blocked] = ["safe", "risky", "blocked"].map(
    (wanted) => nodes.filter(({ verdict }) => verdict === wanted).length,
  );
  return `Of ${count(nodes.length, "node")} on ${cluster}, each drained alone: ${safe} safe, ${risky} risky, ${blocked} blocked.`;
}

function entryLines(subject: string, entries: CheckEntry[]): Line[] {
  const rows = entries.map(({ name, verdict, headline }) => [name, coloured(verdict), headline]);
  return rows.length ? [...table([subject, "verdict", "if drained"], rows), ""] : [];
}

export const checkLines = (check: Check, cluster: string): Line[] => [
  ...entryLines("node", check.nodes),
  ...entryLines("whole zone", check.zones),
  ...findingLines(blockersOf(check)),
  [coloured(check.verdict, `${check.verdict.toUpperCase()}  `), tally(check, cluster)],
];

export function checkMarkdown(check: Check, cluster: string): string {
  const entries = (subject: string, list: CheckEntry[]): string[] =>
    list.length
      ? [
          markdownTable(
            [subject, "Verdict", "If drained"],
            list.map(({ name, verdict, headline }) => [name, verdict, headline]),
          ),
        ]
      : [];
  return [
    `# Drain check: ${check.verdict}`,
    markdownText(tally(check, cluster)),
    ...entries("Node", check.nodes),
    ...entries("Whole zone", check.zones),
    ...blockersOf(check).map(({ message, remedy }) => `- **Blocker:** ${markdownText(`${message} ${remedy}`)}`),
  ].join("\n\n");
}
