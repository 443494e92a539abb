import { roughly } from "@/lib/api/message";
import type { NodePhase } from "@/lib/api/runs";
import type { RunEvent } from "../events";
import { failingGates, problemsOf } from "../gates/gate";
import { failNode } from "../nodes/cordons";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress, Run } from "../run";

export interface Deadline {
  from: number;
  seconds: number;
  expire(): RunEvent[];
}

/** One row of the table of phases. */
export interface Phase {
  /** The next events on its nodes' way to the exit. None while they wait. */
  advance(input: PolicyInput, nodes: NodeProgress[]): RunEvent[];
  /** What it says meanwhile. */
  waitsFor(run: Run, node: NodeProgress): string | undefined;
  /** What ends the wait if the exit is not reached. A person who has to end it is notified. */
  end(run: Run, node: NodeProgress): Deadline | "a person" | "a time that is set" | "the nodes before it";
}

export const eachNode =
  (advance: (input: PolicyInput, node: NodeProgress) => RunEvent[]): Phase["advance"] =>
  (input, nodes) =>
    nodes.flatMap((node) => advance(input, node));

const DRAIN: readonly NodePhase[] = ["waiting", "draining"];
const ROLL: readonly NodePhase[] = [...DRAIN, "maintenance", "returning", "verifying", "soaking"];

export function phaseAfter(run: Run, phase: NodePhase): NodePhase {
  const phases = run.plan.options.roll ? ROLL : DRAIN;
  return phases[phases.indexOf(phase) + 1] ?? "done";
}

export const moveOn = (run: Run, node: NodeProgress, more: { message?: string; bootId?: string } = {}): RunEvent[] => [
  { type: "node-phase", node: node.name, phase: phaseAfter(run, node.phase), ...more },
];

export const failingSince = (node: NodeProgress): number => Math.min(...failingGates(node).map(({ at }) => at));

/** `--node-timeout`, after which the run pauses and names the gates that have failed. */
export function nodeDeadline(run: Run, node: NodeProgress, from: number, outcome: string): Deadline {
  const seconds = run.plan.options.nodeTimeoutSeconds;
  const expire = (): RunEvent[] => {
    const message = `${outcome} within ${roughly(seconds)}. ${problemsOf(node)}`.trim();
    return run.plan.options.roll
      ? failNode({ run }, node.name, message)
      : [{ type: "paused", message: `${node.name}: ${message}` }];
  };
  return { from, seconds, expire };
}
