import { listed } from "@/lib/api/common";
import { isOurs, isPatchUnseen, liveNode, patchFailure, release } from "./claims";
import { failNode } from "./cordons";
import { leftOn } from "./emptying";
import type { Happening } from "./events";
import { outlasted, type Moment } from "./moment";
import { mayRecover, shortfalls, type Shortfall } from "./recovery";
import type { NodeProgress, PodProgress, WorkloadProgress } from "./run";

/** The scheduler's longest backoff, which a Pending pod may sit out after its node is back. */
const RESCHEDULE_MS = 12_000;

const workloadsOf = ({ run }: Moment, node: NodeProgress): Set<WorkloadProgress> =>
  new Set(node.pods?.flatMap((pod) => (pod.tracked ? (run.workloads.get(pod.workload.uid) ?? []) : [])));

export const isDetaching = (pod: PodProgress): boolean =>
  pod.goneAt !== undefined && pod.volumes.length > 0 && pod.detachedAt === undefined;

/** Hands an empty node over, once its volumes have detached and its pods' replacements have had their chance. */
export function beginMaintenance(moment: Moment, node: NodeProgress): Happening[] {
  const { pace, recoveryTimeoutSeconds } = moment.run.plan.options;
  if (node.emptyAt === undefined) return [];
  const undecided = leftOn(node).filter((pod) => !pod.wayOut);
  if (undecided.length > 0) {
    const names = listed(undecided.map((pod) => pod.key));
    const message = `${node.name} is not empty: ${names} landed on it during the drain. Resuming begins its maintenance all the same.`;
    return [{ type: "paused", message, leftOn: node.name }];
  }
  const detaching = node.pods?.filter(isDetaching) ?? [];
  const recovering =
    pace === "careful" && shortfalls(moment, workloadsOf(moment, node)).some((short) => mayRecover(moment, short));
  if ((detaching.length > 0 || recovering) && !outlasted(moment, node.emptyAt, recoveryTimeoutSeconds)) return [];
  const bootId = liveNode(moment, node)?.bootId;
  if (detaching.length === 0) return [{ type: "node-phase", node: node.name, phase: "maintenance", bootId }];
  return failNode(
    moment,
    node.name,
    `${listed(detaching.flatMap((pod) => pod.volumes))} did not detach within ${recoveryTimeoutSeconds}s.`,
  );
}

export function noticeReboot(moment: Moment, node: NodeProgress): Happening[] {
  if (moment.run.plan.options.maintenanceEnds !== "reboot") return [];
  const live = liveNode(moment, node);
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
export function bringBack(moment: Moment, node: NodeProgress): Happening[] {
  if (node.releasedAt !== undefined) return awaitWorkloads(moment, node, node.releasedAt);
  // A successor under the same name has to be Ready too, though it carries no claim.
  const current = moment.state.get("Node", node.name);
  if (current && current.ready !== "True") return [];
  const live = liveNode(moment, node);
  if (live && isOurs(moment, live)) {
    const failure = patchFailure(moment, node);
    return failure
      ? failNode(moment, node.name, `It could not be uncordoned: ${failure}`)
      : release(moment, node, live, true);
  }
  if (live && isPatchUnseen(moment, live)) return [];
  return [{ type: "node-released", node: node.name, cordoned: current?.unschedulable ?? false }];
}

function awaitWorkloads(moment: Moment, node: NodeProgress, releasedAt: number): Happening[] {
  const { run } = moment;
  const wasForeseen = ({ progress }: Shortfall): boolean => {
    const foreseen = run.forecast?.workloads.get(progress.workload.uid);
    return !run.forecast || (foreseen !== undefined && foreseen.readyAfter < foreseen.readyNow);
  };
  const awaited = shortfalls(moment, workloadsOf(moment, node)).filter(
    (short) => mayRecover(moment, short) || !wasForeseen(short) || !moment.reached(releasedAt + RESCHEDULE_MS),
  );
  const done: Happening = { type: "node-phase", node: node.name, phase: "done", message: node.message };
  if (awaited.length === 0) return [done];
  if (!outlasted(moment, releasedAt, run.plan.options.recoveryTimeoutSeconds)) return [];
  const isLast = [...run.nodes.values()].every((other) => other.phase !== "waiting");
  const message = `${node.name} is back, but ${listed(awaited.map((short) => short.message))}. Resuming goes on all the same.`;
  return isLast ? [done] : [done, { type: "paused", message }];
}
