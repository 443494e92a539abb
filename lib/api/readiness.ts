import { count, listed } from "./common";
import { markdownTable, markdownText, whatIfBlocks } from "./markdown";
import type { Check, CheckEntry, Finding } from "./preview";

/** The same cause often blocks many nodes. */
export const blockersOf = ({ nodes }: Check): Finding[] => [
  ...new Map(
    nodes.flatMap(({ findings }) =>
      findings.filter(({ severity }) => severity === "blocker").map((each) => [each.id, each]),
    ),
  ).values(),
];

export function tally({ nodes, zones, whatIf, roll, unreadable }: Check, cluster: string): string {
  const [safe, risky, blocked] = ["safe", "risky", "blocked"].map(
    (wanted) => nodes.filter(({ verdict }) => verdict === wanted).length,
  );
  const fragile = zones.flatMap(({ name, lost }) => (lost && lost.verdict !== "safe" ? [name] : []));
  const loss =
    fragile.length > 0
      ? ` Losing ${fragile.length > 1 ? "any of the zones" : "the zone"} ${listed(fragile)} at once would do harm.`
      : "";
  return `Of ${count(nodes.length, "node")} on ${cluster}, ${roll ? "rolled one at a time" : `each ${whatIf?.lose ? "lost" : "drained"} alone`}: ${safe} safe, ${risky} ${unreadable.length > 0 ? "risky or not known" : "risky"}${unreadable.length > 0 && !blocked ? "" : `, ${blocked} blocked`}.${loss}`;
}

export const poolName = ({ name }: Check["pools"][number]): string => name || "(no pool)";

export const spareOf = ({ spare, atLeast }: Check["pools"][number]): string => `${spare}${atLeast ? " or more" : ""}`;

const outcome = ({ verdict, headline }: CheckEntry): string =>
  verdict === "safe" ? verdict : `${verdict}: ${headline}`;

/** A report's tables as text, for Markdown and the terminal alike. Those without rows are left out. */
export function readinessTables(check: Check): { title: string; head: string[]; rows: string[][] }[] {
  const { nodes, zones, workloads, others, pools, whatIf } = check;
  const happening = whatIf?.lose ? "If lost" : check.roll ? "In its turn" : "If drained";
  const tables = [
    {
      title: "Nodes",
      head: ["Node", "Verdict", happening],
      rows: nodes.map(({ name, verdict, headline }) => [name, verdict, headline]),
    },
    {
      title: "Zones",
      head: ["Whole zone", "Verdict", "If drained", "If lost at once"],
      rows: zones.map(({ name, verdict, headline, lost }) => [
        name,
        verdict,
        headline,
        lost ? outcome(lost) : "not checked",
      ]),
    },
    {
      title: "Pools",
      head: ["Pool", "Nodes", "Spare nodes", "Autoscaling"],
      rows: pools.map((pool) => [
        poolName(pool),
        `${pool.nodes}`,
        spareOf(pool),
        pool.growth.join(" ") || "none known",
      ]),
    },
    {
      title: "Workloads that block a drain or are harmed by one",
      head: ["Workload", "Verdict", "Owner", "On", "What happens"],
      rows: workloads.map(({ workload, verdict, contact, nodes, titles }) => [
        `${workload.namespace}/${workload.name}`,
        verdict,
        contact,
        nodes.join(", "),
        titles.join(" "),
      ]),
    },
    {
      title: "Other risks and blockers",
      head: ["Verdict", "On", "What happens"],
      rows: others.map(({ verdict, nodes, title }) => [verdict, nodes.join(", "), title]),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

export const checkMarkdown = (check: Check, cluster: string): string =>
  [
    `# ${check.whatIf ? "What if: " : ""}${check.roll ? "Roll" : "Drain"} check: ${check.verdict}`,
    ...whatIfBlocks(check.whatIf),
    markdownText(`${tally(check, cluster)} Checked at ${new Date(check.madeAt).toISOString()}.`),
    ...check.caveats.map((caveat) => `**${markdownText(caveat)}**`),
    ...readinessTables(check).flatMap(({ title, head, rows }) => [`## ${title}`, markdownTable(head, rows)]),
    ...blockersOf(check).map(({ message, remedy }) => `- **Blocker:** ${markdownText(`${message} ${remedy}`)}`),
  ].join("\n\n");

export const checkFileName = ({ madeAt }: Check, cluster: string): string =>
  `readiness-${cluster.replace(/[^\w.-]+/g, "-")}-${new Date(madeAt).toISOString().slice(0, 10)}.md`;
