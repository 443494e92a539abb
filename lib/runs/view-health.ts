import type { RunNode } from "@/lib/api/runs";
import { isUnverified, type NodeProgress } from "@/lib/drain/run";

export const healthOf = (
  node: NodeProgress,
): Pick<RunNode, "before" | "after" | "successor" | "gates" | "exec" | "unverified"> => ({
  before: node.before?.versions,
  after: node.after,
  successor: node.successor?.name,
  gates: [...node.gates.values()].map((gate) => ({ ...gate })),
  exec: node.exec && { exitStatus: node.exec.exitStatus, output: node.exec.output },
  unverified: isUnverified(node) && node.cordoned,
});
