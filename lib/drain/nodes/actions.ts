import type { NodeActionRequest } from "@/lib/api/gates";
import type { NodeAction, NodePhase } from "@/lib/api/runs";
import type { RunEvent } from "../events";
import { failingGates } from "../gates/gate";
import { isOver, isUnattended, type NodeProgress, type Run } from "../run";
import { failRollNode } from "./cordons";

/** What a person can do with a roll's node now. */
export function actionsFor(run: Run, node: NodeProgress): NodeAction[] {
  if (!run.plan.options.roll || run.ending || run.endedAt !== undefined) return [];
  const waive: NodeAction[] = failingGates(node).length > 0 ? ["waive"] : [];
  if (node.phase === "maintenance") return ["done", "fail", "skip", ...(isUnattended(node) ? ["retry" as const] : [])];
  if (node.phase === "failed") return ["retry", "skip", ...waive];
  return isOver(node) ? [] : ["skip", ...waive];
}

export function actOn(
  node: NodeProgress,
  action: NodeAction,
  by: string,
  { message, gates, rerun, byResuming }: NodeActionRequest & { rerun?: true; byResuming?: true } = {},
): RunEvent[] {
  const chosen = { type: "node-action", node: node.name, action, by } as const;
  const enter = (phase: NodePhase, message?: string): RunEvent => ({
    type: "node-phase",
    node: node.name,
    phase,
    message,
  });
  switch (action) {
    case "done":
      return [chosen, enter("returning")];
    case "retry":
      return [
        { ...chosen, rerun, byResuming },
        enter(node.phase === "failed" ? (node.failedIn ?? "waiting") : node.phase),
      ];
    case "skip":
      return [chosen, enter("skipped", `Skipped by ${by}.`)];
    case "fail":
      return [
        chosen,
        ...failRollNode(
          node.name,
          message ? message.replace(/(?<![.!?])$/, ".") : `${by} reported that its maintenance failed.`,
        ),
      ];
    case "waive": {
      const waiver = { ...chosen, gates: gates ?? failingGates(node).map(({ name }) => name) };
      return node.phase === "failed" ? [waiver, ...actOn(node, "retry", by)] : [waiver];
    }
  }
}
