import { commandFor } from "@/lib/api/command";
import { count } from "@/lib/api/common";
import { describeExit, gateOutcome } from "@/lib/api/gates";
import { distinct } from "@/lib/api/group";
import { describeJob } from "@/lib/api/jobs";
import { markdownTable, markdownText } from "@/lib/api/markdown";
import { downtime, NEVER_READY, waysOutWords } from "@/lib/api/record";
import type { RunNode, RunPod, RunView, RunWorkload } from "@/lib/api/runs";
import { workloadName } from "@/lib/cluster/workloads";
import type { Entry } from "./journal-entries";

const stamp = (time: number | undefined): string => (time === undefined ? "" : new Date(time).toISOString());

const fate = (result: RunPod["actual"]): string =>
  result ? [result.outcome, result.target].filter(Boolean).join(" to ") : "";

const outage = (run: RunView, { outages, ready }: RunWorkload): string =>
  outages.length === 0 && ready === 0
    ? NEVER_READY
    : outages
        .map((each) => {
          const { ms, atLeast } = downtime(run, [each], Date.now());
          const length = `${atLeast ? "at least " : ""}${(ms / 1000).toFixed(1)}s`;
          return each.to === undefined ? `since ${stamp(each.from)}, ${length}` : length;
        })
        .join(", ");

const versionRows = ({ name, before, after, successor }: RunNode): string[][] =>
  (
    [
      [name, "before", before],
      [successor ?? name, "after", after],
    ] as const
  ).flatMap(([node, when, versions]) =>
    versions
      ? [
          [node, when, versions.kernelVersion, versions.kubeletVersion, versions.osImage, versions.bootId].map(
            (cell) => cell ?? "",
          ),
        ]
      : [],
  );

const change = ({ before, after }: RunNode, version: "kernelVersion" | "kubeletVersion"): string =>
  distinct([before?.[version], after?.[version]].filter(Boolean)).join(" to ");

const gateRows = ({ name, gates }: RunNode): string[][] =>
  gates.map((gate) => [name, gate.name, gateOutcome(gate), stamp(gate.at)]);

const section = (title: string, head: string[], rows: string[][]): string[] =>
  rows.length > 0 ? [`## ${title}`, markdownTable(head, rows)] : [];

/** A run as Markdown: a first page for a change board, then the detail. */
export function runMarkdown(run: RunView, entries: readonly Entry[]): string {
  const down = run.workloads.filter(({ outages }) => outages.length > 0);
  const facts = [
    ["Cluster", run.rehearsal ? `${run.context} (rehearsal)` : run.context],
    ["By", run.by],
    ...(run.resumedBy ? [["Resumed by", run.resumedBy]] : []),
    ["Reason", run.reason ?? ""],
    ["Nodes and options", commandFor({ nodes: run.nodes.map(({ name }) => name), options: run.options })],
    ["Started", stamp(run.startedAt)],
    [
      "Nodes empty",
      run.emptyAt && run.emptyUnobserved ? `not observed, before ${stamp(run.emptyAt)}` : stamp(run.emptyAt),
    ],
    ["Workloads recovered", stamp(run.recoveredAt)],
    ["Ended", stamp(run.endedAt)],
    ["Outages", down.length > 0 ? count(down.length, "workload") : "none seen among the workloads that it moved"],
    ...run.gaps.map(({ from, to }) => ["Not observed", `from ${stamp(from)}${to ? ` to ${stamp(to)}` : ""}`]),
  ];
  const blocks = [
    `# ${run.options.roll ? "Roll" : "Drain"} ${run.id}: ${run.state}`,
    markdownText(`${run.message} ${waysOutWords(run)}`),
    markdownTable(["Run", run.id], facts),
    ...section(
      "Nodes",
      ["Node", "Phase", "Cordoned", "Rebooted", "Kernel", "Kubelet", "Pods that stayed", "Note"],
      run.nodes.map((node) => [
        node.name,
        node.phase,
        node.cordoned ? "yes" : "no",
        node.rebooted === undefined ? "" : node.rebooted ? "yes" : "no",
        change(node, "kernelVersion"),
        change(node, "kubeletVersion"),
        node.remaining?.join(", ") ?? "",
        node.message ?? "",
      ]),
    ),
    ...section(
      "Outages",
      ["Workload", "Outage", "Ready after"],
      down.map((each) => [workloadName(each.workload), outage(run, each), String(each.ready)]),
    ),
    ...section(
      "Accepted findings",
      ["Severity", "Finding"],
      run.accepted.map(({ severity, message }) => [severity, message]),
    ),
    ...section(
      "Decisions",
      ["Time", "Decision"],
      run.decisions.map(({ at, text }) => [stamp(at), text]),
    ),
    "# Detail",
    ...section(
      "Versions",
      ["Node", "When", "Kernel", "Kubelet", "OS image", "Boot ID"],
      run.nodes.flatMap(versionRows),
    ),
    ...section("Gates", ["Node", "Gate", "Result", "Since"], run.nodes.flatMap(gateRows)),
    ...section(
      "Commands",
      ["Node", "Result", "Last lines"],
      run.nodes.flatMap(({ name, exec }) => (exec ? [[name, describeExit(exec), exec.output ?? "not kept"]] : [])),
    ),
    ...section(
      "Jobs",
      ["Node", "Job"],
      run.nodes.flatMap(({ name, job }) => (job ? [[name, describeJob(job)]] : [])),
    ),
    ...section(
      "Workloads",
      ["Workload", "Ready before", "Lowest, predicted", "Lowest, actual", "Ready after", "Outage"],
      run.workloads.map((each) => [
        workloadName(each.workload),
        ...[each.readyBefore, each.predictedLowest ?? "", each.readyLowest, each.ready].map(String),
        outage(run, each),
      ]),
    ),
    ...section(
      "Pods",
      ["Pod", "Node", "Predicted", "Actual"],
      run.pods.map((pod) => [`${pod.namespace}/${pod.name}`, pod.node, fate(pod.predicted), fate(pod.actual)]),
    ),
    ...section(
      "Events",
      ["Time", "Event"],
      entries.map(({ at, happenedAt, unobserved, text }) => [
        `${unobserved ? "before " : ""}${stamp(happenedAt ?? at)}`,
        text,
      ]),
    ),
  ];
  return `${blocks.join("\n\n")}\n`;
}
