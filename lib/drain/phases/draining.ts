import { count, listed } from "@/lib/api/common";
import { roughly } from "@/lib/api/message";
import type { RunEvent } from "../events";
import { BEFORE_MAINTENANCE, checkGates } from "../gates/departing";
import { failingGates, problemsOf } from "../gates/gate";
import { liveNode } from "../nodes/claims";
import { failNode } from "../nodes/cordons";
import { finishEmptying, giveUp, leftOn } from "../nodes/emptying";
import { awaitsTaint } from "../nodes/powered-off";
import { mayRecover, shortfalls } from "../pods/recovery";
import { outlasted, type PolicyInput } from "../policy-input";
import { isAwaited, isDetaching, workloadsOf, type NodeProgress, type Run } from "../run";
import { failingSince, moveOn, nodeDeadline, phaseAfter, type Phase } from "./phase";

/** Maintenance begins once the node's volumes have detached, the replacements that can be Ready are, and its gates pass. */
function handOver(input: PolicyInput, node: NodeProgress, emptyAt: number): RunEvent[] {
  const { run } = input;
  const { pace, recoveryTimeoutSeconds } = run.plan.options;
  const undecided = leftOn(node).filter((pod) => !pod.wayOut);
  if (undecided.length > 0) {
    const names = listed(undecided.map((pod) => pod.key));
    const message = `${node.name} is not empty: ${names} landed on it during the drain. Resuming begins its maintenance all the same.`;
    return [{ type: "paused", message, leftOn: node.name }];
  }
  const volumes = node.pods?.filter(isDetaching).flatMap((pod) => pod.volumes) ?? [];
  const recovering =
    pace === "careful" && shortfalls(input, workloadsOf(run, node)).some((short) => mayRecover(input, short));
  if ((volumes.length > 0 || recovering) && !outlasted(input, emptyAt, recoveryTimeoutSeconds)) return [];
  if (volumes.length > 0)
    return failNode(input, node.name, `${listed(volumes)} did not detach within ${recoveryTimeoutSeconds}s.`);
  const news = checkGates(input, node, BEFORE_MAINTENANCE);
  if (news.length > 0 || failingGates(node).length > 0) return news;
  return moveOn(run, node, { bootId: liveNode(input, node)?.bootId });
}

function advanceNode(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const { run } = input;
  if (!node.held || awaitsTaint(run, node)) return [];
  const emptying = finishEmptying(input, node);
  if (emptying.length > 0 || node.emptyAt === undefined) return emptying;
  if (!input.reached((node.cordonedAt ?? 0) + (run.plan.options.leaveLoadBalancersSeconds ?? 0) * 1000)) return [];
  return phaseAfter(run, "draining") === "done" ? moveOn(run, node) : handOver(input, node, node.emptyAt);
}

/** One node is handed over in each decision, since the gates of the next depend on that. */
function advance(input: PolicyInput, nodes: NodeProgress[]): RunEvent[] {
  const events: RunEvent[] = [];
  for (const node of nodes) {
    events.push(...advanceNode(input, node));
    const last = events.at(-1);
    if (last?.type === "node-phase" && last.phase === "maintenance") break;
  }
  return events;
}

function waitsFor(run: Run, node: NodeProgress): string {
  if (awaitsTaint(run, node)) return "Making sure that its Lease is not renewed.";
  if (node.emptyAt === undefined) {
    const left = node.pods?.filter(isAwaited).length ?? 0;
    return left > 0 ? `${count(left, "pod")} to go.` : "Checking that it is empty.";
  }
  const seconds = run.plan.options.leaveLoadBalancersSeconds;
  const balancers = seconds ? ` Load balancers get ${roughly(seconds)} from its cordon to let it go.` : "";
  return problemsOf(node) || `Waiting for replacements to be Ready and volumes to detach.${balancers}`;
}

/** Until the node is empty, and in a roll can be handed over. */
export const draining: Phase = {
  advance,
  waitsFor,
  end(run, node) {
    if (node.emptyAt !== undefined) {
      const from = Math.max(node.phaseAt, failingSince(node));
      return from < Infinity ? nodeDeadline(run, node, from, "It could not be handed over") : "a time that is set";
    }
    const seconds = run.plan.options.timeoutSeconds;
    if (!seconds) return "a person";
    return { from: node.phaseAt, seconds, expire: () => giveUp({ run }, node, `It was not empty after ${seconds}s`) };
  },
};
