import type { NodeAction, NodePhase } from "@/lib/api/runs";
import type { RunEvent } from "../events";
import type { NodeProgress, Run } from "../run";

/** What a person can do with a roll's node now. */
export function actionsFor(run: Run, { phase }: NodeProgress): NodeAction[] {
  if (!run.plan.options.roll || run.ending || run.endedAt !== undefined) return [];
  if (phase === "maintenance") return ["done"];
  if (phase === "failed") return ["retry", "skip"];
  return phase === "returning" || phase === "draining" || phase === "waiting" ? ["skip"] : [];
}

function phaseAfter(node: NodeProgress, action: NodeAction): NodePhase {
  if (action !== "retry") return action === "done" ? "returning" : "skipped";
  // Back to the phase that failed.
  return node.failedIn ?? "waiting";
}

export const actOn = (node: NodeProgress, action: NodeAction, by: string): RunEvent[] => [
  { type: "node-action", node: node.name, action, by },
  {
    type: "node-phase",
    node: node.name,
    phase: phaseAfter(node, action),
    message: action === "skip" ? `Skipped by ${by}.` : undefined,
  },
];
