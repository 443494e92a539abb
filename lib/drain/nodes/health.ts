import type { GateName } from "@/lib/api/gates";
import type { Node } from "@/lib/cluster/objects";
import type { GateChange, RunEvent } from "../events";
import { baselineOf, daemonsOn, hasSameContainers, startOf, versionsOf } from "../gates/baseline";
import { changesIn } from "../gates/gate";
import { finishedNodes } from "../gates/previous-nodes";
import { askReturnGates } from "../gates/returned";
import type { PolicyInput } from "../policy-input";
import { currentBatch, isAway, type NodeProgress } from "../run";
import { liveNode } from "./claims";
import { nodeInPlaceOf } from "./successors";

/** Notes how each of a roll's nodes is when it has just been cordoned. Earlier releases did not, so it may be later. */
export function recordBaselines(input: PolicyInput): RunEvent[] {
  const { state, run } = input;
  if (!run.plan.options.roll) return [];
  return currentBatch(run).flatMap((node): RunEvent[] => {
    const live = !node.before && node.held && liveNode(input, node);
    return live ? [{ type: "node-recorded", node: node.name, before: baselineOf(state, live, isAway(node)) }] : [];
  });
}

function missing({ run }: PolicyInput, { name, before }: NodeProgress): GateChange {
  const pool = before?.pool === undefined ? "the cluster" : `pool ${before.pool}`;
  const problem = `${name} was deleted, and no new node has joined ${pool} in its place.`;
  return { name: "ready", problem, ...(run.plan.options.allowShrink && { waivedBy: "--allow-shrink" }) };
}

export const SIGNS_OF_LIFE: readonly GateName[] = ["ready", "kubelet"];

function answersFor(input: PolicyInput, node: NodeProgress, live: Node | undefined): GateChange[] {
  if (!live) return [missing(input, node)];
  const answers = askReturnGates(input, node, live);
  // What a silent kubelet last reported is no news.
  return node.phase === "returning" ? answers.filter(({ name }) => SIGNS_OF_LIFE.includes(name)) : answers;
}

/** Notes what evidence has to be newer than. That begins anew after any time in which the run did not watch. */
export function recordStatus(
  input: PolicyInput,
  node: NodeProgress,
  bootId = liveNode(input, node)?.bootId,
): RunEvent[] {
  const { state, run } = input;
  if (node.releasedAt !== undefined || (node.lastStatus && node.lastStatus.at >= run.activeSince)) return [];
  const starts = bootId === liveNode(input, node)?.bootId ? daemonsOn(state, node.name).map(startOf) : [];
  return [{ type: "status-recorded", node: node.name, status: { bootId, starts } }];
}

/** Records what has changed about a node that should be back: who is in its place, its gates and its versions. */
export function checkHealth(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const status = recordStatus(input, node);
  if (status.length > 0) return status;
  const live = nodeInPlaceOf(input, node);
  const successor = live && live.uid !== node.uid ? { name: live.name, uid: live.uid } : undefined;
  const hasGone = !live && !node.deleted;
  if (hasGone || successor?.uid !== node.successor?.uid) return [{ type: "node-replaced", node: node.name, successor }];
  const changes = changesIn(node, answersFor(input, node, live));
  const after = live?.ready === "True" ? versionsOf(live) : node.after;
  const isNews = changes.length > 0 || JSON.stringify(after) !== JSON.stringify(node.after);
  return isNews ? [{ type: "node-gates", node: node.name, changes, after }] : [];
}

/** Keeps the record true of a finished node that reboots late. */
export const recordLateReboots = (input: PolicyInput): RunEvent[] =>
  finishedNodes(input).flatMap(({ node, live }) =>
    live.ready === "True" && live.bootId && live.bootId !== node.after?.bootId
      ? { type: "node-gates", node: node.name, changes: [], after: versionsOf(live) }
      : [],
  );

/** A kubelet that restarts makes its pods Ready anew without restarting them, and that status may outlive a reboot too. */
export const recordFlaps = (input: PolicyInput): RunEvent[] =>
  currentBatch(input.run).flatMap((node): RunEvent[] => {
    const live = isAway(node) && liveNode(input, node);
    if (!live || live.bootId !== node.bootId) return [];
    const known = [
      ...(node.before?.daemons.map(({ start }) => start) ?? []),
      ...node.statuses.flatMap(({ starts }) => starts),
    ];
    const daemons = daemonsOn(input.state, node.name);
    const hasFlapped = daemons.some(
      (pod) => pod.ready && !known.includes(startOf(pod)) && known.some((start) => hasSameContainers(start, pod)),
    );
    const status = { bootId: live.bootId, starts: daemons.map(startOf) };
    return hasFlapped ? [{ type: "status-recorded", node: node.name, status }] : [];
  });
