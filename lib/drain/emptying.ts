import { listed } from "@/lib/api/common";
import { podsOn } from "@/lib/cluster/pods";
import { failNode } from "./cordons";
import type { Happening } from "./events";
import { maySend, outlasted, SETTLE_MS, type Moment } from "./moment";
import type { Hold } from "./pace";
import { arrivals } from "./planning";
import { attemptAt, isAwaited, isLeftAlone, type NodeProgress, type PodProgress } from "./run";

/** A replacement that could come back has not found a node yet, so "empty" would be said too soon. */
const mayStillReturn = (moment: Moment, pod: PodProgress): boolean =>
  pod.mayReturn && pod.goneAt !== undefined && !pod.replacement?.node && !moment.reached(pod.goneAt + RETURN_MS);

/** The scheduler retries a Pending pod after a backoff that starts at one second. */
const RETURN_MS = 2 * SETTLE_MS;

/** Pods that the run leaves on a node though a drain would take them. */
export const leftOn = (node: NodeProgress): PodProgress[] =>
  node.pods?.filter((pod) => isLeftAlone(pod) && pod.goneAt === undefined) ?? [];

/** Takes a draining node to the moment when all of its planned pods are gone. */
export function finishEmptying(moment: Moment, node: NodeProgress): Happening[] {
  const { state, run } = moment;
  const pods = node.pods ?? [];
  const arrived = arrivals(moment, node);
  if (arrived.length > 0 || node.emptyAt !== undefined) return arrived;
  if (pods.some((pod) => isAwaited(pod) || mayStillReturn(moment, pod))) return [];
  if (node.confirmedEmpty) return [{ type: "node-empty", node: node.name }];
  if (!maySend(moment, attemptAt(run, "confirm-empty", node.name))) return [];
  const staying = podsOn(state, node.name).flatMap(({ uid }) => (run.pods.get(uid)?.goneAt === undefined ? [uid] : []));
  return [{ type: "requested", step: { action: "confirm-empty", node: node.name, staying } }];
}

export function giveUp(moment: Pick<Moment, "run">, node: NodeProgress, cause: string): Happening[] {
  const remaining = node.pods?.filter(isAwaited) ?? [];
  const [first] = remaining.filter((pod) => pod.wait).sort((a, b) => Number(b.wait?.stuck) - Number(a.wait?.stuck));
  const pods = remaining.length > 0 ? `, with ${listed(remaining.map((pod) => pod.key))} still there` : "";
  return failNode(moment, node.name, `${cause}${pods}.${first ? ` ${first.name}: ${first.wait?.message}` : ""}`);
}

export function checkTimeout(moment: Moment, node: NodeProgress): Happening[] {
  const { timeoutSeconds } = moment.run.plan.options;
  const late = timeoutSeconds && node.emptyAt === undefined && outlasted(moment, node.phaseAt, timeoutSeconds);
  return late ? giveUp(moment, node, `It was not empty after ${timeoutSeconds}s`) : [];
}

/** A node fails once all that remains on it waits for replacements that have had their time. */
export function checkHolds(moment: Moment, node: NodeProgress, holds: ReadonlyMap<string, Hold>): Happening[] {
  const seconds = moment.run.plan.options.recoveryTimeoutSeconds;
  const waits = (node.pods ?? []).filter(isAwaited).map((pod) => holds.get(pod.uid));
  const since = waits.flatMap((hold) => hold?.since ?? []);
  const onlyHeld = since.length > 0 && waits.every((hold) => hold !== undefined);
  const late = onlyHeld && outlasted(moment, Math.max(...since), seconds);
  return late ? giveUp(moment, node, `A workload did not recover within ${seconds}s`) : [];
}
