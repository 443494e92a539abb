import { count, listed } from "./common";
import { roughly } from "./message";
import type { Preview, PreviewPod, WorkloadImpact } from "./preview";

export interface TextTable {
  title: string;
  head: string[];
  rows: string[][];
  note?: string;
}

function outageOf({ readyNow, readyLowest, outageSeconds }: WorkloadImpact): string {
  if (readyNow === 0) return "down already";
  if (readyLowest > 0) return "none";
  return outageSeconds === null ? "does not end" : `about ${roughly(outageSeconds)}`;
}

/** In a roll, a pod that is moved twice can end where it began. */
export const endsWhereItBegan = ({ node, target }: Pick<PreviewPod, "node" | "target">): boolean => target === node;

export const fullName = ({ namespace, name }: { namespace: string; name: string }): string => `${namespace}/${name}`;

const targetOf = (pod: PreviewPod): string =>
  endsWhereItBegan(pod) ? "away, and back after this node's maintenance" : (pod.target ?? "");

export const podTable = (pods: readonly PreviewPod[]): TextTable => ({
  title: "Pods",
  head: ["Pod", "Node", "Outcome", "Likely target", "Note"],
  rows: pods.map((pod) => [fullName(pod), pod.node, pod.outcome, targetOf(pod), pod.note ?? ""]),
});

export const orderTable = ({ roll }: Preview): TextTable => ({
  title: "Order",
  head: ["Step", "Nodes", "Estimated time", "What happens"],
  rows: (roll?.steps ?? []).map(({ nodes, seconds, summary }, index) => [
    `${index + 1}`,
    listed(nodes, Infinity),
    roughly(seconds),
    summary,
  ]),
  note:
    roll &&
    `${count(roll.movedTwice, "pod moves", "pods move")} twice. The cluster can bear ${count(roll.bearableParallel, "node")} away at once.`,
});

export const workloadTable = ({ workloads }: Preview): TextTable => ({
  title: "Workloads",
  head: ["Workload", "Kind", "Ready now", "Lowest", "At the end", "Estimated outage", "Budget", "Tell"],
  rows: workloads.map((impact) => [
    fullName(impact.workload),
    impact.workload.kind,
    ...[impact.readyNow, impact.readyLowest, impact.readyAfter].map(String),
    outageOf(impact),
    impact.budgets.map(({ name, rule }) => `${name} (${rule})`).join(", ") || "none",
    impact.contact,
  ]),
});

const share = (used: number, all: number): string => `${all > 0 ? Math.round((100 * used) / all) : 0}%`;

export const loadTable = ({ loads }: Preview): TextTable => ({
  title: "Requested on each node, before and after",
  head: ["Node", "CPU", "Memory", "Pods"],
  rows: loads.map(({ node, allocatable, before, after }) => [
    node,
    `${share(before.cpu, allocatable.cpu)} → ${share(after.cpu, allocatable.cpu)}`,
    `${share(before.memory, allocatable.memory)} → ${share(after.memory, allocatable.memory)}`,
    `${before.pods} → ${after.pods}`,
  ]),
});
