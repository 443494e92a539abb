import type { GateResult } from "@/lib/api/gates";
import { nodeJobSchema } from "@/lib/api/jobs";
import type { RunNode } from "@/lib/api/runs";
import { hasRestarted, isUnfit, isUnverified, type NodeProgress } from "@/lib/drain/run";

/** Its gates are not asked until its maintenance is over, but one that has gone down in it is known not to be Ready. */
const absenceOf = ({ name, awayAt, gates }: NodeProgress): GateResult[] =>
  awayAt === undefined || gates.has("ready")
    ? []
    : [{ name: "ready", passed: false, at: awayAt, problem: `${name} went down in its maintenance, and is not back.` }];

export const healthOf = (
  node: NodeProgress,
): Pick<
  RunNode,
  "before" | "after" | "successor" | "gates" | "rebooted" | "exec" | "execBegun" | "job" | "unverified" | "unfit"
> => ({
  before: node.before?.versions,
  after: node.after,
  successor: node.successor?.name,
  gates: [...node.gates.values(), ...absenceOf(node)].map((gate) => ({ ...gate })),
  rebooted: (node.successor ?? (node.before?.versions?.bootId && node.after)) ? hasRestarted(node) : undefined,
  execBegun: node.execBegun && { ...node.execBegun, attended: node.unattendedAt === undefined },
  job: node.job && nodeJobSchema.parse(node.job),
  unfit: isUnfit(node) && node.cordoned,
  exec: node.exec && { exitStatus: node.exec.exitStatus, output: node.exec.output },
  unverified: isUnverified(node) && node.cordoned,
});
