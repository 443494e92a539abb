import { listed } from "@/lib/api/common";
import type { RunEvent } from "../events";
import { mayRecover, shortfalls, type Shortfall } from "../pods/recovery";
import { outlasted, type PolicyInput } from "../policy-input";
import type { NodeProgress, PodProgress, WorkloadProgress } from "../run";
import { isOurs, isPatchUnseen, liveNode, patchFailure, release } from "./claims";
import { failNode } from "./cordons";
import { leftOn } from "./emptying";

/** The scheduler's longest backoff, which a Pending pod may sit out after its node is back. */
const RESCHEDULE_MS = 12_000;

const workloadsOf = ({ run }: PolicyInput, node: NodeProgress): Set<WorkloadProgress> =>
  new Set(node.pods?.flatMap((pod) => (pod.tracked ? (run.workloads.get(pod.workload.uid) ?? []) : [])));

export const isDetaching = (pod: PodProgress): boolean =>
  pod.goneAt !== undefined && pod.volumes.length > 0 && pod.detachedAt === undefined;

/** Hands an empty node over, once its volumes have detached and its pods' replacements have had their chance. */
export function beginMaintenance(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const { pace, recoveryTimeoutSeconds } = input.run.plan.options;
  if (node.emptyAt === undefined) return [];
  const undecided = leftOn(node).filter((pod) => !pod.wayOut);
  if (undecided.length > 0) {
    const names = listed(undecided.map((pod) => pod.key));
    const message = `${node.name} is not empty: ${names} landed on it during the drain. Resuming begins its maintenance all the same.`;
    return [{ type: "paused", message, leftOn: node.name }];
  }
  const detaching = node.pods?.filter(isDetaching) ?? [];
  const recovering =
    pace === "careful" && shortfalls(input, workloadsOf(input, node)).some((short) => mayRecover(input, short));
  if ((detaching.length > 0 || recovering) && !outlasted(input, node.emptyAt, recoveryTimeoutSeconds)) return [];
  const bootId = liveNode(input, node)?.bootId;
  if (detaching.length === 0) return [{ type: "node-phase", node: node.name, phase: "maintenance", bootId }];
  return failNode(
    input,
    node.name,
    `${listed(detaching.flatMap((pod) => pod.volumes))} did not detach within ${recoveryTimeoutSeconds}s.`,
  );
}

export function noticeReboot(input: PolicyInput, node: NodeProgress): RunEvent[] {
  if (input.run.plan.options.maintenanceEnds !== "reboot") return [];
  const live = liveNode(input, node);
  if (live && (!live.bootId || live.bootId === node.bootId)) return [];
  return [
    {
      type: "node-phase",
      node: node.name,
      phase: "returning",
      message: live ? "It has rebooted." : "It has been replaced.",
    },
  ];
}

/** Waits for Ready, uncordons, and waits for the workloads. */
export function bringBack(input: PolicyInput, node: NodeProgress): RunEvent[] {
  if (node.releasedAt !== undefined) return awaitWorkloads(input, node, node.releasedAt);
  // A successor under the same name has to be Ready too, though it carries no claim.
  const current = input.state.get("Node", node.name);
  if (current && current.ready !== "True") return [];
  const live = liveNode(input, node);
  if (live && isOurs(input, live)) {
    const failure = patchFailure(input, node);
    return failure
      ? failNode(input, node.name, `It could not be uncordoned: ${failure}`)
      : release(input, node, live, true);
  }
  if (live && isPatchUnseen(input, live)) return [];
  return [{ type: "node-released", node: node.name, cordoned: current?.unschedulable ?? false }];
}

function awaitWorkloads(input: PolicyInput, node: NodeProgress, releasedAt: number): RunEvent[] {
  const { run } = input;
  const wasForeseen = ({ progress }: Shortfall): boolean => {
    const foreseen = run.forecast?.workloads.get(progress.workload.uid);
    return !run.forecast || (foreseen !== undefined && foreseen.readyAfter < foreseen.readyNow);
  };
  const awaited = shortfalls(input, workloadsOf(input, node)).filter(
    (short) => mayRecover(input, short) || !wasForeseen(short) || !input.reached(releasedAt + RESCHEDULE_MS),
  );
  const done: RunEvent = { type: "node-phase", node: node.name, phase: "done", message: node.message };
  if (awaited.length === 0) return [done];
  if (!outlasted(input, releasedAt, run.plan.options.recoveryTimeoutSeconds)) return [];
  const isLast = [...run.nodes.values()].every((other) => other.phase !== "waiting");
  const message = `${node.name} is back, but ${listed(awaited.map((short) => short.message))}. Resuming goes on all the same.`;
  return isLast ? [done] : [done, { type: "paused", message }];
}
