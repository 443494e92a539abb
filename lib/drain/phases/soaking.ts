import { listed } from "@/lib/api/common";
import { roughly } from "@/lib/api/message";
import type { RunEvent } from "../events";
import { acceptsFewer } from "../forecast";
import { changesIn, failingGates, problemsOf } from "../gates/gate";
import { isPatchUnseen, liveNode } from "../nodes/claims";
import { checkHealth } from "../nodes/health";
import { mayRecover, shortfalls } from "../pods/recovery";
import { outlasted, type PolicyInput } from "../policy-input";
import { workloadsOf, type NodeProgress } from "../run";
import { eachNode, moveOn, nodeDeadline, type Phase } from "./phase";

/** The scheduler's longest backoff, which a Pending pod may sit out after its node is back. */
const RESCHEDULE_MS = 12_000;

const otherGates = ({ gates }: NodeProgress): number[] =>
  [...gates.values()].flatMap(({ name, at, waivedBy }) => (name === "soak" || waivedBy ? [] : at));

const faultsOf = (node: NodeProgress): number[] =>
  failingGates(node).flatMap(({ name, at }) => (name === "soak" ? [] : at));

/** It starts again after each fault, and after any time in which the run did not watch. */
function checkSoak(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const seconds = input.run.plan.options.soakSeconds;
  if (seconds === 0 || (node.deleted && !node.successor)) return [];
  const isOver = faultsOf(node).length === 0 && outlasted(input, Math.max(node.phaseAt, ...otherGates(node)), seconds);
  const changes = changesIn(node, [
    { name: "soak", problem: isOver ? undefined : `It has to stay healthy for ${roughly(seconds)}.` },
  ]);
  return changes.length > 0 ? [{ type: "node-gates", node: node.name, changes }] : [];
}

function awaitWorkloads(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const { run } = input;
  const releasedAt = node.releasedAt ?? node.phaseAt;
  const awaited = shortfalls(input, workloadsOf(run, node)).filter(
    (short) =>
      mayRecover(input, short) || !acceptsFewer(run, short.progress) || !input.reached(releasedAt + RESCHEDULE_MS),
  );
  const done = moveOn(run, node, { message: node.message });
  if (awaited.length === 0) return done;
  if (!outlasted(input, releasedAt, run.plan.options.recoveryTimeoutSeconds)) return [];
  const isLast = [...run.nodes.values()].every((other) => other.phase !== "waiting");
  const message = `${node.name} is back, but ${listed(awaited.map((short) => short.message))}. Resuming goes on all the same.`;
  return isLast ? done : [...done, { type: "paused", message }];
}

function advance(input: PolicyInput, node: NodeProgress): RunEvent[] {
  // After a relapse it is cordoned again, and has to pass its gates anew.
  const live = liveNode(input, node);
  if (live && isPatchUnseen(input, live)) return [];
  if (node.held) return [{ type: "node-phase", node: node.name, phase: "verifying" }];
  for (const check of [checkHealth, checkSoak]) {
    const news = check(input, node);
    if (news.length > 0) return news;
  }
  return failingGates(node).length > 0 ? [] : awaitWorkloads(input, node);
}

/** Until the uncordoned node has stayed healthy for `--soak`, and its workloads have recovered. */
export const soaking: Phase = {
  advance: eachNode(advance),
  waitsFor: (_, node) => problemsOf(node) || "Waiting for workloads to recover.",
  end(run, node) {
    const faults = faultsOf(node);
    if (faults.length === 0) return "a time that is set";
    // A node that keeps failing and recovering has to end too.
    const from = Math.min(
      Math.max(node.phaseAt, Math.min(...faults)),
      node.phaseAt + run.plan.options.soakSeconds * 1000,
    );
    return nodeDeadline(run, node, from, "It turned unhealthy after its uncordon, and did not recover");
  },
};
