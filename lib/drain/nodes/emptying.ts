import { listed } from "@/lib/api/common";
import { podsOn } from "@/lib/cluster/pods";
import type { RunEvent } from "../events";
import type { TimedWait } from "../pods/pace";
import { arrivals } from "../pods/planning";
import { maySend, outlasted, SETTLE_MS, type PolicyInput } from "../policy-input";
import { attemptAt, isAwaited, isLeftAlone, type NodeProgress, type PodProgress } from "../run";
import { failNode } from "./cordons";

/** A replacement that could come back has not found a node yet, so "empty" would be said too soon. */
const mayStillReturn = (input: PolicyInput, pod: PodProgress): boolean =>
  pod.mayReturn && pod.goneAt !== undefined && !pod.replacement?.node && !input.reached(pod.goneAt + RETURN_MS);

/** The scheduler retries a Pending pod after a backoff that starts at one second. */
const RETURN_MS = 2 * SETTLE_MS;

/** Pods that the run leaves on a node though a drain would take them. */
export const leftOn = (node: NodeProgress): PodProgress[] =>
  node.pods?.filter((pod) => isLeftAlone(pod) && pod.goneAt === undefined) ?? [];

/** Takes a draining node to the moment when all of its planned pods are gone. */
export function finishEmptying(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const { state, run } = input;
  const pods = node.pods ?? [];
  const arrived = arrivals(input, node);
  if (arrived.length > 0 || node.emptyAt !== undefined) return arrived;
  if (pods.some((pod) => isAwaited(pod) || mayStillReturn(input, pod))) return [];
  if (node.confirmedEmpty) return [{ type: "node-empty", node: node.name }];
  if (!maySend(input, attemptAt(run, "confirm-empty", node.name))) return [];
  const staying = podsOn(state, node.name).flatMap(({ uid }) => (run.pods.get(uid)?.goneAt === undefined ? [uid] : []));
  return [{ type: "requested", step: { action: "confirm-empty", node: node.name, staying } }];
}

export function giveUp(input: Pick<PolicyInput, "run">, node: NodeProgress, cause: string): RunEvent[] {
  const remaining = node.pods?.filter(isAwaited) ?? [];
  const [first] = remaining.filter((pod) => pod.wait).sort((a, b) => Number(b.wait?.stuck) - Number(a.wait?.stuck));
  const pods = remaining.length > 0 ? `, with ${listed(remaining.map((pod) => pod.key))} still there` : "";
  return failNode(input, node.name, `${cause}${pods}.${first ? ` ${first.name}: ${first.wait?.message}` : ""}`);
}

/** A node fails once all that remains on it waits for replacements that have had their time. */
export function checkKeptBack(
  input: PolicyInput,
  node: NodeProgress,
  keptBack: ReadonlyMap<string, TimedWait>,
): RunEvent[] {
  const seconds = input.run.plan.options.recoveryTimeoutSeconds;
  let since = -Infinity;
  for (const pod of node.pods ?? []) {
    if (!isAwaited(pod)) continue;
    const wait = keptBack.get(pod.uid);
    if (!wait) return [];
    if (wait.since !== undefined) since = Math.max(since, wait.since, node.phaseAt);
  }
  const late = since > -Infinity && !input.run.plan.options.deadlineSeconds && outlasted(input, since, seconds);
  return late ? giveUp(input, node, `A workload did not recover within ${seconds}s`) : [];
}
