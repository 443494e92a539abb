import { listed, type Outcome } from "@/lib/api/common";
import { downtime, NEVER_READY, waysOutWords, whoRan } from "@/lib/api/record";
import { hasEnded, type RunSummary, type RunView } from "@/lib/api/runs";
import { paragraph } from "../terminal/paragraph";
import { table } from "../terminal/table";
import { bold, dim, type Line, type Span } from "../terminal/text";
import { findingLines } from "./findings";
import { clusterName, coloured, dateTime, duration, fullName } from "./format";
import { nodeCheckLines } from "./node-checks";
import { podState } from "./progress";

const kindOf = ({ options }: RunSummary): string => (options.roll ? "roll" : "drain");
const nodesOf = ({ nodes }: RunSummary, most?: number): string =>
  listed(
    nodes.map(({ name }) => name),
    most,
  );

/** The journal says `running` until another process has picked the run up. */
function stateOf({ state, attended, damaged }: RunSummary): Span {
  if (hasEnded(state)) return coloured(state, damaged ? `${state} (damaged)` : state);
  if (damaged) return coloured("failed", "damaged");
  return attended || state === "paused" ? coloured(state) : coloured("paused", "interrupted");
}

export const runsLines = (runs: RunSummary[]): Line[] =>
  table(
    ["id", "kind", "state", "cluster", "nodes", "created", "by", "reason"],
    runs.map((run) => [
      run.id,
      kindOf(run),
      stateOf(run),
      clusterName(run),
      nodesOf(run, 1),
      dateTime(run.createdAt),
      whoRan(run),
      run.reason ?? "",
    ]),
  );

export const runTitle = (run: RunSummary): Line => [
  bold(`Run ${run.id}`),
  `: ${kindOf(run)} ${nodesOf(run)} on ${clusterName(run)}`,
];

export const stateLine = ({ state, message }: RunSummary): Line => [
  coloured(state, `${state.toUpperCase()}  `),
  message,
];

export const acceptedLines = ({ accepted }: RunView): Line[] =>
  accepted.flatMap(({ severity, title }) =>
    severity === "info" ? [] : [[coloured(severity, `Accepted ${severity}: `), title]],
  );

const fate = (known?: { outcome: Outcome; target: string | null }): Span =>
  known ? coloured(known.outcome, known.target ? `${known.outcome} to ${known.target}` : known.outcome) : dim("-");

const outageOf = ({ ms, atLeast }: ReturnType<typeof downtime>): string =>
  `${atLeast ? "at least " : ""}${duration(ms)}`;

const section = (head: string[], rows: Span[][]): Line[] => (rows.length ? [...table(head, rows), ""] : []);

export function runLines(run: RunView, now: number): Line[] {
  const end = run.endedAt ?? now;
  return [
    runTitle(run),
    `By ${whoRan(run)} at ${dateTime(run.createdAt)}${run.endedAt ? `, for ${duration(end - (run.startedAt ?? end))}` : ""}`,
    ...(run.reason ? paragraph(`Reason: ${run.reason}`) : []),
    ...acceptedLines(run),
    ...run.gaps.map(({ from, to }) => `Not watched from ${dateTime(from)}${to ? ` to ${dateTime(to)}` : ""}.`),
    ...run.decisions.map(({ at, text }): Line => [dim(`${dateTime(at)}  `), text]),
    ...[waysOutWords(run)].filter(Boolean),
    "",
    ...section(
      ["node", "phase", "cordoned", ""],
      run.nodes.map(({ name, phase, cordoned, message = "" }) => [
        name,
        coloured(phase),
        cordoned ? "yes" : "no",
        message,
      ]),
    ),
    ...run.nodes.flatMap(nodeCheckLines),
    ...section(
      ["pod", "predicted", "actual", "status"],
      run.pods.map((pod) => [fullName(pod), fate(pod.predicted), fate(pod.actual), podState(pod)]),
    ),
    ...section(
      ["workload", "ready before", "lowest", "ready", "outage"],
      run.workloads.map(({ workload, readyBefore, readyLowest, ready, outages }) => [
        fullName(workload),
        ...[readyBefore, readyLowest, ready].map(String),
        outages.length ? outageOf(downtime(run, outages, now)) : ready === 0 ? NEVER_READY : dim("none"),
      ]),
    ),
    ...findingLines(run.unaccepted),
    stateLine(run),
  ];
}
