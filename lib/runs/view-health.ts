import type { RunNode } from "@/lib/api/runs";
import { hasRestarted, isUnfit, isUnverified, type NodeProgress } from "@/lib/drain/run";

export const healthOf = (
  node: NodeProgress,
): Pick<
  RunNode,
  "before" | "after" | "successor" | "gates" | "rebooted" | "exec" | "execBegun" | "unverified" | "unfit"
> => ({
  before: node.before?.versions,
  after: node.after,
  successor: node.successor?.name,
  gates: [...node.gates.values()].map((gate) => ({ ...gate })),
  rebooted: (node.successor ?? (node.before?.versions?.bootId && node.after)) ? hasRestarted(node) : undefined,
  execBegun: node.execBegun && { ...node.execBegun, attended: node.unattendedAt === undefined },
  unfit: isUnfit(node) && node.cordoned,
  exec: node.exec && { exitStatus: node.exec.exitStatus, output: node.exec.output },
  unverified: isUnverified(node) && node.cordoned,
});
