/** A machine is marked out of service only on evidence that its kubelet is silent: two writers of one disk lose data. */
import { noteOf } from "@/lib/cluster/cordon-note";
import { beatsSince } from "@/lib/cluster/heartbeats";
import type { Node } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { isOutOfService } from "@/lib/cluster/taints";
import type { RunEvent } from "../events";
import { outlasted, type PolicyInput } from "../policy-input";
import { currentBatch, type NodeProgress, type Run } from "../run";
import { liveNode, patchFailure, taintOutOfService } from "./claims";
import { failNode } from "./cordons";

/** Undefined while its Lease has not been watched for long enough since `since`. */
export function silenceOf(state: ClusterState, live: Node, since: number): "silent" | { doubt: string } | undefined {
  const lease = state.heartbeats.lease(live.name);
  const { unchanged, unreadable, patienceMs } = lease;
  if (beatsSince(lease, since) > 0) return { doubt: `${live.name} is not off: its kubelet is renewing its Lease` };
  // Of a node that has no Lease, Kubernetes goes by its status reports.
  if (unreadable && !(unchanged && live.ready === "Unknown"))
    return { doubt: `Nothing shows that ${live.name} is off, since ${unreadable}` };
  return unchanged && unchanged.to >= since && unchanged.to - unchanged.from >= patienceMs ? "silent" : undefined;
}

export const awaitsTaint = (run: Run, node: NodeProgress): boolean =>
  run.plan.options.poweredOff && node.phase === "draining" && !node.outOfService;

/** The start has seen the same, but a run may have been queued or paused since. */
export const takeOutOfService = (input: PolicyInput): RunEvent[] =>
  currentBatch(input.run).flatMap((node): RunEvent[] => {
    const { state, run } = input;
    const live = awaitsTaint(run, node) && node.held && liveNode(input, node);
    const note = live && noteOf(live);
    if (!live || !note) return [];
    if (isOutOfService(live)) return [{ type: "node-out-of-service", node: node.name }];
    const fail = (cause: string): RunEvent[] =>
      failNode(input, node.name, `It was not marked out of service. ${cause}`);
    const failure = patchFailure(input, node);
    if (failure) return fail(failure);
    const silence = silenceOf(state, live, Math.max(node.phaseAt, run.activeSince));
    if (silence) return silence === "silent" ? taintOutOfService(input, live, note) : fail(`${silence.doubt}.`);
    return outlasted(input, node.phaseAt, run.plan.options.nodeTimeoutSeconds)
      ? fail("Its Lease could not be read.")
      : [];
  });
