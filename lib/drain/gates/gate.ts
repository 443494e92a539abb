import { holdsUp, type GateName, type GateResult } from "@/lib/api/gates";
import type { Options } from "@/lib/api/options";
import type { Node } from "@/lib/cluster/objects";
import type { GateChange, NodeBaseline } from "../events";
import { waiverOf } from "../forecast";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress } from "../run";

/** Something that has to hold before a node goes on. */
export interface Gate<Subject, Input = PolicyInput> {
  name: GateName;
  /** One that does not apply is neither asked nor shown. */
  applies?(input: Input, subject: Subject): boolean;
  /** Why it does not hold, as a sentence. */
  problem(input: Input, subject: Subject): string | undefined;
}

/** A node that is back from its maintenance. */
export interface ReturnedNode {
  node: Pick<NodeProgress, "uid" | "bootId" | "lastStatus" | "statuses" | "releasedAt">;
  before: NodeBaseline;
  /** The node itself, or its successor. */
  live: Node;
  expects: Pick<Options, "expectKernelVersion" | "expectKubeletVersion">;
  /** Since when it has been in sight without a break. */
  watchedSince: number;
}

/** All that the gates of a returned node look at. They need no run, since it may come back days after one. */
export type Moment = Pick<PolicyInput, "state" | "now" | "reached">;

export type ReturnGate = Gate<ReturnedNode, Moment>;

export const answersOf = <Subject, Input>(
  input: Input,
  gates: readonly Gate<Subject, Input>[],
  subject: Subject,
): GateChange[] =>
  gates
    .filter((gate) => gate.applies?.(input, subject) ?? true)
    .map((gate) => ({ name: gate.name, problem: gate.problem(input, subject) }));

export const askGates = <Subject>(
  input: PolicyInput,
  gates: readonly Gate<Subject>[],
  subject: Subject,
): GateChange[] =>
  answersOf(input, gates, subject).map((answer) => ({
    name: answer.name,
    problem: answer.problem,
    waivedBy: answer.problem && waiverOf(input.run, answer.name),
  }));

/** The answers that the run has not recorded yet. */
export const changesIn = (node: NodeProgress, answers: readonly GateChange[]): GateChange[] =>
  answers.filter(({ name, problem }) => !node.gates.has(name) || node.gates.get(name)?.problem !== problem);

export const unwaived = (node: NodeProgress, answers: readonly GateChange[]): string[] =>
  answers.flatMap(({ name, problem, waivedBy }) =>
    problem && !waivedBy && !node.gates.get(name)?.waivedBy ? problem : [],
  );

/** The gates that hold a node up, as last recorded. */
export const failingGates = (node: NodeProgress): GateResult[] => [...node.gates.values()].filter(holdsUp);

export const problemsOf = (node: NodeProgress): string =>
  failingGates(node)
    .map(({ problem }) => problem)
    .join(" ");
