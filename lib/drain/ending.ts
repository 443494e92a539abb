import { count, listed, type WorkloadRef } from "@/lib/api/common";
import type { EndState } from "@/lib/api/runs";
import { whyUnhealthy } from "@/lib/cluster/operators/list";
import { breachesOf } from "@/lib/cluster/serving";
import type { ClusterState } from "@/lib/cluster/state";
import { builtInKind, podsOfWorkload, workloadController, workloadName } from "@/lib/cluster/workloads";
import type { RunEvent } from "./events";
import { wentAsAccepted } from "./forecast";
import { checkGates } from "./gates/departing";
import { askGates } from "./gates/gate";
import { previousNodes } from "./gates/previous-nodes";
import { liveNode } from "./nodes/claims";
import { leftOn } from "./nodes/emptying";
import { leftOutSummary, rollSummary, unpatched } from "./nodes/summary";
import { keepsItsName, stillDown, whyDown } from "./pods/dead-node";
import { observeWorkloads } from "./pods/observe";
import { arrivals } from "./pods/planning";
import {
  isNotReplaced,
  mayRecover,
  setbackOf,
  shortfallOf,
  shortfalls,
  standingCount,
  targetOf,
} from "./pods/recovery";
import { outlasted, type PolicyInput } from "./policy-input";
import { isDetaching, isOver, type NodeProgress, type Run, type WorkloadProgress } from "./run";

const names = (nodes: readonly NodeProgress[]): string => listed(nodes.map((node) => node.name));

const ending = (state: EndState, sentences: string[]): RunEvent => ({
  type: "ending",
  state,
  message: sentences.join(" "),
});

/** Once every node is through: waits for the workloads, then says how the run went. */
export function conclude(input: PolicyInput): RunEvent[] {
  const { run } = input;
  const { roll, pace, recoveryTimeoutSeconds, nodeTimeoutSeconds } = run.plan.options;
  const nodes = [...run.nodes.values()];
  if (!nodes.every(isOver)) return [];
  const stillHeld = roll ? [] : nodes.filter((node) => node.held && node.phase === "done" && liveNode(input, node));
  const news = [
    ...observeWorkloads(input, run.workloads.keys()),
    ...stillHeld.flatMap((node) => arrivals(input, node)),
  ];
  if (news.length > 0) return news;

  const lastEndedAt = run.lastNodeEndedAt ?? 0;
  const last = roll ? nodes.findLast((node) => node.phase === "done" && node.after) : undefined;
  const [gate] = last ? askGates(input, [previousNodes], last) : [];
  const changes = last ? checkGates(input, last, [previousNodes]) : [];
  if (changes.length > 0) return changes;
  const isWaived = last?.gates.get("previous-nodes")?.waivedBy;
  if (gate?.problem && !isWaived && !outlasted(input, lastEndedAt, nodeTimeoutSeconds)) return [];

  const short = shortfalls(input, run.workloads.values());
  const unrecovered = short.map(({ message }) => `${message}.`);
  const failures = nodes
    .filter((node) => node.phase === "failed")
    .map((node) => `${node.name} failed. ${node.message}`);
  if (gate?.problem) failures.push(`A node that was rolled is not healthy now. ${gate.problem}`);
  if (failures.length > 0) return [ending("failed", [...failures, ...unrecovered])];

  const waits = roll || pace === "careful";
  const detaching = waits && !roll ? [...run.open].filter(isDetaching) : [];
  const down = stillDown(input);
  const mayRevive = down.some((pod) => !keepsItsName(pod) && !setbackOf(input, pod));
  const recovering = waits && !roll && (mayRevive || short.some((shortfall) => mayRecover(input, shortfall)));
  const unhealthy = pace === "careful" && short.length === 0 ? operatorsDoubts(input) : [];
  if ((recovering || detaching.length + unhealthy.length > 0) && !outlasted(input, lastEndedAt, recoveryTimeoutSeconds))
    return [];

  const fewer = withFewer(input);
  const stuckDown = waits ? down : down.filter(keepsItsName);
  const shortOf = [
    ...nodes.flatMap((node) => leftovers(run, node)),
    ...(waits ? fewer.map(({ message }) => message) : []),
    ...stuckDown.map((pod) => whyDown(input, pod)),
  ];
  const faults = [
    ...nodes.flatMap((node) => (node.phase === "skipped" && !node.leftOut ? [`${node.name} was skipped.`] : [])),
    ...(roll ? unpatched(input) : []),
    ...unhealthy,
    ...detaching.map((pod) => `${listed(pod.volumes)} did not detach from ${pod.node}.`),
  ];
  const notBack = new Set([...fewer, ...down].map(({ workload }) => workload.uid)).size;
  const recovered: RunEvent[] = notBack + notServing(input).length === 0 ? [{ type: "workloads-recovered" }] : [];
  if (shortOf.length + faults.length === 0) return [...recovered, ending("succeeded", success(input, notBack))];
  const asAccepted =
    faults.length === 0 && wentAsAccepted(run, { fewer, down: stuckDown, left: nodes.flatMap(leftOn) });
  return [
    ...recovered,
    ending("degraded", [
      ...(asAccepted ? ["It went as accepted."] : []),
      ...shortOf,
      ...faults,
      ...leftOutSummary(run),
    ]),
  ];
}

/** What the operators of the moved workloads report against their health. */
function operatorsDoubts({ state, run }: PolicyInput): string[] {
  const doubts = [...run.workloads.values()].flatMap(({ workload }) => {
    const [pod] = podsOfWorkload(state, workload);
    return (pod && whyUnhealthy(state, pod)?.concat(".")) ?? [];
  });
  return [...new Set(doubts)];
}

/** The workloads that end with fewer Ready replicas than they had when the run began, by the rule that judges a preview. */
const withFewer = (input: PolicyInput): { workload: WorkloadRef; message: string }[] =>
  [...input.run.workloads.values()].flatMap((progress) => {
    const fromStart = { ...progress, expected: Math.max(progress.expected, progress.readyBefore) };
    const counts = { had: fromStart.expected, lowest: progress.readyLowest, endsWith: standingCount(input, progress) };
    const breaches = breachesOf({ ...counts, wanted: targetOf(input.state, fromStart) });
    return breaches.includes("fewer")
      ? { workload: progress.workload, message: `${shortfallOf(input, fromStart)?.message}.` }
      : [];
  });

/** Those without a Ready replica though one is wanted. Having had none is no breach, and no recovery either. */
const notServing = ({ state, run }: PolicyInput): WorkloadProgress[] =>
  [...run.workloads.values()].filter(
    (progress) =>
      progress.ready === 0 &&
      progress.pods.some((pod) => pod.replaceable) &&
      targetOf(state, { ...progress, expected: 1 }) > 0,
  );

function isRemoved(state: ClusterState, workload: WorkloadRef): boolean {
  const kind = builtInKind(workload);
  return kind !== undefined && !state.gaps.has(kind) && !workloadController(state, workload);
}

function leftovers(run: Run, node: NodeProgress): string[] {
  const keys = leftOn(node).map((pod) => pod.key);
  if (keys.length === 0) return [];
  return [`${node.name} ${run.plan.options.roll ? "was" : "is"} not empty: it kept ${listed(keys)}.`];
}

function success(input: PolicyInput, unrecovered: number): string[] {
  const { run } = input;
  const { roll, podSelector } = run.plan.options;
  const drained = podSelector ? `Drained the pods that match ${podSelector} from` : "Drained";
  const workloads = [...run.workloads.values()];
  const down = notServing(input);
  const lost = workloads.filter(
    (progress) => progress.readyBefore > 0 && (progress.workload.kind === "Pod" || isNotReplaced(progress)),
  );
  const removed = workloads.filter(({ workload }) => isRemoved(input.state, workload));
  const terminating = [...run.pods.values()].filter((pod) => pod.notAwaited && pod.goneAt === undefined).length;
  const named = (some: WorkloadProgress[]): string => listed(some.map(({ workload }) => workloadName(workload)));
  const caveats = [
    unrecovered > 0 &&
      `The fast pace does not wait for replacements: ${count(unrecovered, "workload is", "workloads are")} not back yet.`,
    unrecovered === 0 && down.length > 0 && `Not waited for, and without a Ready replica: ${named(down)}.`,
    lost.length > 0 && `Nothing replaces ${named(lost)}.`,
    removed.length > 0 && `Deleted or made anew meanwhile, and not waited for: ${named(removed)}.`,
    terminating > 0 && `${count(terminating, "pod is", "pods are")} still terminating.`,
  ].filter((caveat) => caveat !== false);
  const recovery = caveats.length > 0 || workloads.length === 0 ? caveats : ["Every workload is back."];
  return [...(roll ? rollSummary(run) : [`${drained} ${names([...run.nodes.values()])}.`]), ...recovery];
}
