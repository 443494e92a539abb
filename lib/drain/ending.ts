import { count, listed } from "@/lib/api/common";
import type { EndState } from "@/lib/api/runs";
import { podsOfWorkload, workloadName } from "@/lib/cluster/workloads";
import type { RunEvent } from "./events";
import { liveNode } from "./nodes/claims";
import { leftOn } from "./nodes/emptying";
import { rollSummary, unpatched } from "./nodes/summary";
import { observeWorkloads } from "./pods/observe";
import { arrivals } from "./pods/planning";
import { isNotReplaced, mayRecover, shortfalls } from "./pods/recovery";
import { outlasted, type PolicyInput } from "./policy-input";
import { isDetaching, isOver, type NodeProgress, type Run, type WorkloadProgress } from "./run";
import { whyUnhealthy } from "@/lib/cluster/operators/list";

const names = (nodes: readonly NodeProgress[]): string => listed(nodes.map((node) => node.name));

const ending = (state: EndState, sentences: string[]): RunEvent => ({
  type: "ending",
  state,
  message: sentences.join(" "),
});

/** Once every node is through: waits for the workloads, then says how the run went. */
export function conclude(input: PolicyInput): RunEvent[] {
  const { run } = input;
  const { roll, pace, recoveryTimeoutSeconds } = run.plan.options;
  const nodes = [...run.nodes.values()];
  if (!nodes.every(isOver)) return [];
  const stillHeld = roll ? [] : nodes.filter((node) => node.held && node.phase === "done" && liveNode(input, node));
  const news = [
    ...observeWorkloads(input, run.workloads.keys()),
    ...stillHeld.flatMap((node) => arrivals(input, node)),
  ];
  if (news.length > 0) return news;

  const short = shortfalls(input, run.workloads.values());
  const unrecovered = short.map(({ message }) => `${message}.`);
  const failures = nodes
    .filter((node) => node.phase === "failed")
    .map((node) => `${node.name} failed. ${node.message}`);
  if (failures.length > 0) return [ending("failed", [...failures, ...unrecovered])];

  const waits = roll || pace === "careful";
  const detaching = waits && !roll ? [...run.open].filter(isDetaching) : [];
  const recovering = waits && !roll && short.some((shortfall) => mayRecover(input, shortfall));
  const unhealthy = pace === "careful" && short.length === 0 ? operatorsDoubts(input) : [];
  const lastEndedAt = nodes.reduce((latest, node) => Math.max(latest, node.endedAt ?? 0), 0);
  if ((recovering || detaching.length + unhealthy.length > 0) && !outlasted(input, lastEndedAt, recoveryTimeoutSeconds))
    return [];

  const flaws = [
    ...nodes.flatMap((node) => leftovers(run, node)),
    ...nodes.flatMap((node) => (node.phase === "skipped" ? [`${node.name} was skipped.`] : [])),
    ...(roll ? unpatched(input) : []),
    ...(waits ? [...unrecovered, ...lostInRoll(input)] : []),
    ...unhealthy,
    ...detaching.map((pod) => `${listed(pod.volumes)} did not detach from ${pod.node}.`),
  ];
  const recovered: RunEvent[] =
    short.length === 0 && lostInRoll(input).length === 0 ? [{ type: "workloads-recovered" }] : [];
  return [...recovered, flaws.length > 0 ? ending("degraded", flaws) : ending("succeeded", success(run, short.length))];
}

/** What the operators of the workloads that were moved say against their being back. A preview cannot see that change. */
function operatorsDoubts({ state, run }: PolicyInput): string[] {
  const moved = run.forecast ? [...run.workloads.values()] : [];
  const doubts = moved.flatMap(({ workload }) => {
    const [pod] = podsOfWorkload(state, workload);
    return (pod && whyUnhealthy(state, pod)?.concat(".")) ?? [];
  });
  return [...new Set(doubts)];
}

/** A roll takes each workload's measure anew at each node, but answers for the one it began with. */
const lostInRoll = (input: PolicyInput): string[] =>
  shortfalls(
    input,
    [...input.run.workloads.values()].flatMap((progress) =>
      progress.expected < progress.readyBefore ? [{ ...progress, expected: progress.readyBefore }] : [],
    ),
  ).map(({ message }) => `${message}.`);

function leftovers(run: Run, node: NodeProgress): string[] {
  const keys = leftOn(node).map((pod) => pod.key);
  if (keys.length === 0) return [];
  return [`${node.name} ${run.plan.options.roll ? "was" : "is"} not empty: it kept ${listed(keys)}.`];
}

function success(run: Run, unrecovered: number): string[] {
  const { roll, podSelector } = run.plan.options;
  const drained = podSelector ? `Drained the pods that match ${podSelector} from` : "Drained";
  const workloads = [...run.workloads.values()];
  const down = workloads.filter(({ pods, ready }) => ready === 0 && pods.some((pod) => pod.replaceable));
  const lost = workloads.filter(
    (progress) => progress.readyBefore > 0 && (progress.workload.kind === "Pod" || isNotReplaced(progress)),
  );
  const terminating = [...run.pods.values()].filter((pod) => pod.notAwaited && pod.goneAt === undefined).length;
  const named = (some: WorkloadProgress[]): string => listed(some.map(({ workload }) => workloadName(workload)));
  const caveats = [
    unrecovered > 0 &&
      `The fast pace does not wait for replacements: ${count(unrecovered, "workload is", "workloads are")} not back yet.`,
    unrecovered === 0 && down.length > 0 && `Not waited for, and without a Ready replica: ${named(down)}.`,
    lost.length > 0 && `Nothing replaces ${named(lost)}.`,
    terminating > 0 && `${count(terminating, "pod is", "pods are")} still terminating.`,
  ].filter((caveat) => caveat !== false);
  const recovery = caveats.length > 0 || workloads.length === 0 ? caveats : ["Every workload is back."];
  return [...(roll ? rollSummary(run) : [`${drained} ${names([...run.nodes.values()])}.`]), ...recovery];
}
