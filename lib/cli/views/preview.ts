import { moreNodes, type WhatIf } from "@/lib/api/what-if";
import { count, listed } from "@/lib/api/common";
import { outageOf, roughly, SERVER_CHECKS } from "@/lib/api/markdown";
import type { Preview, RollPlan, WorkloadImpact } from "@/lib/api/preview";
import { paragraph } from "../terminal/paragraph";
import { table } from "../terminal/table";
import { bold, dim, styled, type Line } from "../terminal/text";
import { findingLines, fixLines } from "./findings";
import { coloured, fullName } from "./format";

/** The verdict comes last, where a terminal leaves the eye. */
export const previewLines = (preview: Preview, cluster: string): Line[] => [
  ...whatIfLines(preview.whatIf),
  [
    bold(`${preview.whatIf?.lose ? "Losing" : preview.options.roll ? "Rolling" : "Draining"} ${listed(preview.nodes)}`),
    ` on ${cluster} would do this:`,
  ],
  "",
  ...podLines(preview),
  ...workloadLines(preview.workloads),
  ...(preview.roll ? planLines(preview.roll) : []),
  ...findingLines(preview.findings, preview.workloads),
  ...adviceLines(preview),
  ...verdictLines(preview),
];

export const whatIfLines = (whatIf: WhatIf | undefined): Line[] =>
  whatIf
    ? [
        [styled("cyan", "WHAT-IF  "), `${whatIf.summary} None of that has been done.`],
        ...whatIf.changes.map((change) => `  ${change}`),
        ...(whatIf.ignored.length > 0 ? [dim(`  With no bearing on a drain: ${listed(whatIf.ignored)}`)] : []),
        "",
      ]
    : [];

function adviceLines({ needs = [], wayToSafe }: Preview): Line[] {
  const lines = [
    ...(needs.length > 0 ? [[bold("Needs: "), `${moreNodes(needs)}, so that no pod lacks a node.`]] : []),
    ...(wayToSafe ? [bold("The shortest way to safe"), ...paragraph(wayToSafe.summary, "  ")] : []),
    ...(wayToSafe?.steps ?? []).flatMap((step, index) => fixLines(step, `${index + 1}. ${step.title}`, "  ")),
  ];
  return lines.length > 0 ? [...lines, ""] : [];
}

function podLines({ pods, nodes }: Preview): Line[] {
  const taken = pods.filter(({ outcome }) => outcome !== "stays");
  const staying = pods.length - taken.length;
  const ifSeveral = <Cell>(cell: Cell): Cell[] => (nodes.length > 1 ? [cell] : []);
  const rows = taken.map((pod) => [
    fullName(pod),
    ...ifSeveral(pod.node),
    coloured(pod.outcome),
    [pod.target && `to ${pod.target}`, pod.note].filter(Boolean).join(", "),
  ]);
  return [
    ...(rows.length ? table(["pod", ...ifSeveral("node"), "outcome", ""], rows) : ["No pod has to leave."]),
    ...(staying ? [dim(`${count(staying, "pod stays", "pods stay")} (daemon, mirror or not selected).`)] : []),
    "",
  ];
}

function workloadLines(workloads: WorkloadImpact[]): Line[] {
  const rows = workloads.map((impact) => [
    fullName(impact.workload),
    ...[impact.readyNow, impact.readyLowest, impact.readyAfter].map(String),
    styled(impact.readyNow > 0 && impact.readyLowest === 0 ? "yellow" : "dim", outageOf(impact)),
    impact.budgets.map(({ name, rule }) => `${name} (${rule})`).join(", ") || dim("none"),
  ]);
  return rows.length ? [...table(["workload", "ready", "lowest", "after", "outage", "budget"], rows), ""] : [];
}

const planLines = ({ steps, movedTwice, bearableParallel }: RollPlan): Line[] => [
  ...table(
    ["step", "nodes", "takes", "effect"],
    steps.map((step, index) => [String(index + 1), listed(step.nodes), roughly(step.seconds), step.summary]),
  ),
  dim(
    `${count(movedTwice, "pod moves", "pods move")} twice. The cluster can bear ${count(bearableParallel, "node")} away at once.`,
  ),
  "",
];

function verdictLines({ verdict, summary, estimatedSeconds, serverCheck, options, whatIf }: Preview): Line[] {
  const notes = [
    verdict !== "blocked" &&
      !whatIf?.lose &&
      `It would take about ${roughly(estimatedSeconds)}${options.roll ? ", without maintenance" : ""}; times are estimates.`,
    serverCheck !== "done" && SERVER_CHECKS[serverCheck],
  ];
  const label = `${verdict.toUpperCase()}  `;
  const [first = "", ...rest] = paragraph(summary, " ".repeat(label.length));
  return [
    [coloured(verdict, label), first.trimStart()],
    ...rest,
    ...notes.flatMap((note) => (note ? [dim(note)] : [])),
  ];
}
