import type { NodePhase } from "@/lib/api/runs";
import type { RunEvent } from "../events";
import { outlasted, type PolicyInput } from "../policy-input";
import { currentBatch, nodesIn, type NodeProgress, type Run } from "../run";
import { draining } from "./draining";
import { maintenance } from "./maintenance";
import type { Phase } from "./phase";
import { returning } from "./returning";
import { soaking } from "./soaking";
import { verifying } from "./verifying";
import { waiting } from "./waiting";

/** Last to first, so that a node leaves its place before another takes it. */
const PHASES: ReadonlyMap<NodePhase, Phase> = new Map([
  ["soaking", soaking],
  ["verifying", verifying],
  ["returning", returning],
  ["maintenance", maintenance],
  ["draining", draining],
  ["waiting", waiting],
]);

export function advanceNodes(input: PolicyInput): RunEvent[] {
  for (const [name, phase] of PHASES) {
    const nodes = nodesIn(input.run, name);
    const events = nodes.length > 0 ? phase.advance(input, nodes) : [];
    if (events.length > 0) return events;
  }
  return [];
}

/** One node at a time, since the first may pause the run. */
export function checkDeadlines(input: PolicyInput): RunEvent[] {
  for (const node of currentBatch(input.run)) {
    const end = PHASES.get(node.phase)?.end(input.run, node);
    if (typeof end === "object" && outlasted(input, end.from, end.seconds)) return end.expire();
  }
  return [];
}

export const waitOf = (run: Run, node: NodeProgress): string | undefined =>
  PHASES.get(node.phase)?.waitsFor(run, node) ?? node.message;
