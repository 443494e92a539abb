/** A node's maintenance command begins only on a node that is cordoned and empty at that moment, and runs once. */
import { listed } from "@/lib/api/common";
import { describeExit } from "@/lib/api/gates";
import { noteOf } from "@/lib/cluster/cordon-note";
import type { Pod } from "@/lib/cluster/objects";
import { isLeftover, podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import type { RunEvent } from "../events";
import { isLeftAlone, type NodeProgress, type Run } from "../run";
import { failRollNode } from "./cordons";

/** The UIDs of the pods that the maintenance was known to begin with: skipped, not selected, or stuck terminating. */
export const stayingOn = (node: NodeProgress): string[] =>
  [...(node.remaining ?? []), ...(node.pods ?? []).filter((pod) => isLeftAlone(pod) || pod.notAwaited)].map(
    ({ uid }) => uid,
  );

/** The pods that have come since the node was empty. */
export function landedOn(state: ClusterState, run: Run, node: NodeProgress): Pod[] {
  const staying = stayingOn(node);
  return podsOn(state, node.name).filter(
    (pod) => isLeftover(pod, staying) && run.pods.get(pod.uid)?.goneAt === undefined,
  );
}

const isCommandDue = (run: Run, node: NodeProgress): boolean =>
  run.state === "running" && !run.ending && node.phase === "maintenance" && node.held && !node.execBegun && !node.exec;

/** What to record when a client asks to begin. It may only if that is a `maintenance-attended`. */
export function beginCommand(
  state: ClusterState,
  run: Run,
  node: NodeProgress,
  by: string,
  attempt: string,
): RunEvent[] {
  const live = state.get("Node", node.name);
  const isCordoned = live?.uid === node.uid && live.unschedulable && noteOf(live)?.run === run.plan.id;
  if (!isCommandDue(run, node) || !isCordoned) return [];
  const landed = landedOn(state, run, node);
  return landed.length > 0
    ? [{ type: "drain-restarted", node: node.name, message: `${listed(landed.map(({ key }) => key))} landed on it.` }]
    : [{ type: "maintenance-attended", node: node.name, by, attempt }];
}

/** What follows from the command's exit status. One that orders a reboot returns while the node is still up. */
export function afterCommand(run: Run, { name, exec }: Pick<NodeProgress, "name" | "exec">): RunEvent[] {
  if (!exec) return [];
  if (exec.exitStatus !== 0) return failRollNode(name, `The --exec command ${describeExit(exec)}.`);
  return run.plan.options.maintenanceEnds === "reboot" ? [] : [{ type: "node-phase", node: name, phase: "returning" }];
}
